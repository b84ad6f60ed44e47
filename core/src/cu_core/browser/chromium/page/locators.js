// Finds elements by a chain of steps, in the manner of Playwright's locators.
import { pointIn } from './aims.js';
import { ariaSnapshotOf } from './aria.js';
import { checkedState, isDisabled } from './controls.js';
import { attributeOf, boxOf, focusedElement, frameElements, frameIds, isVisible, matches, tagOf, tidy } from './dom.js';
import { Refusal } from './errors.js';
import { elementAt, indexOf } from './indexes.js';
import { forgetTexts, isSmallestWith, maskedCopy, textRunsOf, showsSecret, textTest, textUnder } from './markup.js';
import { beginSearch, byCss, byXPath, elementsUnder } from './matching.js';
import { FIELDS, MASK, fieldValue, givenName, isSecret, labelText, roleOf, withoutSecrets } from './names.js';
import { CHECKED_ROLES, ariaNameOf, ariaRoleOf, isHiddenFromAria, playsRole, roleTest } from './roles.js';
import { stepsOfSelector } from './selectors.js';
import { refreshStyles } from './styles.js';
import { MAX_CHARACTERS } from './walker.js';
import { editorOf } from './widgets.js';

const MAX_CANDIDATES = 6;
const MAX_CANDIDATE_TEXT = 60;

// A handle, unlike an index, stays with its element whatever that comes to say.
const HANDLE_PREFIX = Math.random().toString(36).slice(2);
/** @type {Map<string, WeakRef<AnyElement>>} */
const handled = new Map();
/** @type {WeakMap<AnyElement, string>} */
const handleKeys = new WeakMap();
/** @param {AnyElement} element */
function handleOf(element) {
  if (!handleKeys.has(element)) {
    handleKeys.set(element, `${HANDLE_PREFIX}.${handled.size}`);
    handled.set(handleKeys.get(element), new WeakRef(element));
  }
  return handleKeys.get(element);
}

/** @param {AnyElement} element */
const labelsFor = element => [givenName(element), labelText(element)].filter(Boolean);

/** A label that is hidden counts only if no other fits. @param {AnyElement[]} all @param {(text: string) => boolean} fits */
function byLabel(all, fits) {
  const found = all.filter(element => labelsFor(element).some(fits));
  const labelled = new Set(found.length ? [] : all.filter(each => tagOf(each) === 'label' && fits(textUnder(each))).map(label => label.control));
  return found.length ? found : all.filter(element => labelled.has(element));
}

/** @param {ParentNode} scope @param {SearchStep} step @returns {AnyElement[]} */
function byStep(scope, step) {
  if (step.by === 'plain css') return byCss(scope, step.selector);
  if (step.by === 'xpath') return byXPath(scope, step.path);
  if (step.by === 'chain') return follow(step.steps, scope);
  if (step.by === 'handle') return [handled.get(step.key)?.deref()].filter(element => element?.isConnected);
  if (step.by === 'path') return [step.places.reduce((at, place) => at && (place < 0 ? at.shadowRoot : at.children[place]), /** @type {any} */ (document))].filter(Boolean);
  if (step.by === 'holder') return [frameElements.get(step.id)].filter(element => element?.isConnected);
  const all = elementsUnder(scope);
  if (step.by === 'role') return all.filter(roleTest(step));
  const fits = textTest(step.text, step.exact);
  if (step.by === 'attribute') return all.filter(element => attributeOf(element, step.name) !== null && fits(PROPERTIES.attribute(element, step.name)));
  if (step.by === 'label') return byLabel(all, fits);
  return (scope instanceof Element ? [scope, ...all] : all).filter(element => (step.by === 'text' ? isSmallestWith(element, fits) : textRunsOf(element).some(fits)));
}

/** @param {AnyElement} element @param {FilterStep} step @returns {boolean} */
function passes(element, { hasText, hasNotText, has, hasNot, visible }) {
  return (hasText === undefined || textTest(hasText)(textUnder(element)))
    && (hasNotText === undefined || !textTest(hasNotText)(textUnder(element)))
    && (!has || follow(has, element).length > 0)
    && (!hasNot || follow(hasNot, element).length === 0)
    && (visible === undefined || isVisible(element) === visible);
}

/** @param {Step[]} steps */
const spelledOut = steps => steps.flatMap(step => (step.by === 'css' ? stepsOfSelector(step.selector) : [step]));

/** @param {Step[]} steps @param {ParentNode} start @returns {AnyElement[]} */
function follow(steps, start) {
  let found = [/** @type {AnyElement} */ (start)]; // Or the document, which the last line leaves out.
  for (const step of spelledOut(steps)) {
    if (step.by === 'nth') found = found.slice(step.place, step.place + 1 || undefined);
    else if (step.by === 'filter') found = found.filter(element => element instanceof Element && passes(element, step));
    else if (step.by === 'and' || step.by === 'or') {
      const these = new Set(found), those = new Set(follow(step.steps, start));
      found = elementsUnder(document).filter(each => (step.by === 'or' ? these.has(each) || those.has(each) : these.has(each) && those.has(each)));
    } else found = [...new Set(found.flatMap(scope => byStep(scope, /** @type {SearchStep} */ (step))))];
  }
  return found.filter(each => each instanceof Element);
}

/** @param {Step[]} steps */
function locate(steps) {
  refreshStyles();
  forgetTexts();
  beginSearch();
  return follow(steps, document);
}

/** The control that an element stands for: the button around a word, or a label's field. @param {AnyElement} element @returns {AnyElement} */
function controlFor(element) {
  if (FIELDS.has(tagOf(element)) || element.isContentEditable) return element;
  /** @type {(selector: string) => AnyElement} */
  const around = selector => Element.prototype.closest.call(element, selector);
  return around('button, [role=button], [role=checkbox], [role=radio], [role=switch]') ?? (!matches(element, 'a') && around('label')?.control || element);
}

/** @param {AnyElement} element @param {'outerHTML' | 'innerHTML' | 'textContent'} kind */
const withMasks = (element, kind) => maskedCopy(element).copy[kind].slice(0, MAX_CHARACTERS);

/** @satisfies {Record<string, (element: AnyElement, argument?: string) => unknown>} */
const PROPERTIES = {
  index: indexOf,
  handle: handleOf,
  count: () => 1,
  visible: isVisible,
  enabled: element => !isDisabled(controlFor(element)),
  focused: element => element === focusedElement(),
  empty: element => (FIELDS.has(tagOf(element)) ? !element.value : !textUnder(element).trim()),
  inViewport: element => isVisible(element) && pointIn(element, 'center') !== undefined,
  frame: element => frameIds.get(element) ?? null,
  style: (element, name) => (showsSecret(element) ? MASK : getComputedStyle(element).getPropertyValue(name)),
  editable: element => {
    const field = controlFor(element);
    if (!(FIELDS.has(tagOf(field)) || matches(field, '[contenteditable], [role]') || field.isContentEditable)) throw new Refusal(`<${tagOf(field)}> is not a field`);
    return !(isDisabled(field) || field.readOnly || field.ariaReadOnly === 'true' || attributeOf(field, 'contenteditable') === 'false');
  },
  checked: element => {
    const box = controlFor(element);
    if (!CHECKED_ROLES.has(roleOf(box, tagOf(box))) && box.ariaChecked === null) throw new Refusal(`<${tagOf(box)}> is not a checkbox, a radio button or a switch`);
    return checkedState(box) === 'checked';
  },
  innerText: element => withoutSecrets(element, 'innerText').slice(0, MAX_CHARACTERS),
  textContent: element => withMasks(element, 'textContent'),
  html: element => withMasks(element, 'outerHTML'),
  innerHTML: element => withMasks(element, 'innerHTML'),
  document: element => (document.doctype ? new XMLSerializer().serializeToString(document.doctype) : '') + withMasks(element, 'outerHTML'),
  aria: element => ariaSnapshotOf(element).slice(0, MAX_CHARACTERS),
  box: element => (Element.prototype.getClientRects.call(element).length ? ['x', 'y', 'width', 'height'].map(side => Reflect.get(boxOf(element), side)) : null),
  attribute: (element, name) => (/^value$/i.test(name) && isSecret(element) ? attributeOf(element, name) && MASK : attributeOf(element, name)),
  value: element => {
    const field = controlFor(element);
    if (!FIELDS.has(tagOf(field))) throw new Refusal(`<${tagOf(field)}> is not a field, and has no value`);
    return tagOf(field) === 'select' || field.type === 'file' ? field.value : fieldValue(field);
  },
};

/** @param {string} text */
const briefly = text => JSON.stringify(tidy(text).slice(0, MAX_CANDIDATE_TEXT));

/** @param {AnyElement} element */
function candidateWords(element) {
  const role = ariaRoleOf(element) ?? roleOf(element, tagOf(element)), name = (role && ariaNameOf(element, role)) || textUnder(element);
  return `${role ?? `<${tagOf(element)}>`}${name.trim() ? ` ${briefly(name)}` : ''}${isHiddenFromAria(element) ? ' (hidden)' : ''}`;
}

/** @param {string[]} all */
const someOf = all => all.slice(0, MAX_CANDIDATES).join(', ') + (all.length > MAX_CANDIDATES ? ', …' : '');

/** Those that share the most pairs of letters with what was wanted come first. @param {string[]} texts @param {TextPattern} [wanted] */
function nearestFirst(texts, wanted = '') {
  const pairs = [...(typeof wanted === 'string' ? wanted : wanted.source).toLowerCase().matchAll(/(?=(..))/g)].map(found => found[1]);
  return [...new Set(texts)].map(text => ({ text, shared: pairs.filter(pair => text.toLowerCase().includes(pair)).length }))
    .sort((one, other) => other.shared - one.shared).map(({ text }) => text);
}

/** What the steps match, or if nothing, what they nearly do. It saves the caller a look at the page. @param {Step[]} steps */
export function describeMatches(steps) {
  const found = locate(steps), all = spelledOut(steps);
  if (found.length) return someOf(found.slice(0, MAX_CANDIDATES + 1).map(candidateWords));
  const place = all.findIndex((_, at) => !follow(all.slice(0, at + 1), document).length), step = all[place];
  const before = place ? follow(all.slice(0, place), document) : [], within = place ? before.flatMap(elementsUnder) : elementsUnder(document);
  /** @type {string[]} */
  let near = [];
  if (step.by === 'handle') return 'The element has left the page';
  if (step.by === 'nth' || step.by === 'filter') return `Before ${step.by}, there ${before.length === 1 ? 'is' : 'are'} ${before.length}: ${someOf(before.slice(0, MAX_CANDIDATES + 1).map(candidateWords))}`;
  if (step.by === 'role') {
    const fits = step.name !== undefined && textTest(step.name, step.exact);
    const alike = within.filter(each => playsRole(each, step.role) || (fits && (ariaRoleOf(each) ? fits(ariaNameOf(each, ariaRoleOf(each))) && !matches(each, 'tr, td, li') : isSmallestWith(each, fits))));
    near = nearestFirst(alike.slice(0, 500).map(candidateWords), step.name);
  } else if (step.by === 'label' || (step.by === 'attribute' && step.name === 'placeholder')) {
    near = nearestFirst(within.filter(each => (FIELDS.has(tagOf(each)) || givenName(each)) && isVisible(each)).slice(0, 500).map(candidateWords), step.text);
  }
  const frames = frameElements.size && !place ? 'For what is in a frame, use frameLocator' : '';
  return [near.length ? `Nearest: ${someOf(near)}` : '', frames].filter(Boolean).join('. ');
}

/** @param {Step[]} steps @param {keyof typeof PROPERTIES} property @param {string} argument */
export const query = (steps, property, argument) => locate(steps).map(element => PROPERTIES[property](element, argument));

/**
 * How many match, and if that is one, its property.
 * @param {Step[]} steps @param {keyof typeof PROPERTIES} property @param {string} argument
 */
export function queryOnly(steps, property, argument) {
  const found = locate(steps);
  return [found.length, found.length === 1 ? PROPERTIES[property](found[0], argument) : null];
}

/** @param {number[]} list */
export const elementsAt = list => list.map(elementAt);

/** Why an element is not yet fit for something, or ''. @param {number} index @param {string} need */
export function whyUnfit(index, need) {
  const element = elementAt(index), control = controlFor(element);
  if (need !== 'pointer' && !isVisible(editorOf(element) ?? element)) return 'it is hidden';
  if (need !== 'visible' && isDisabled(control)) return 'it is disabled';
  return '';
}

/** @param {string} text */
export function showsText(text) {
  refreshStyles(); // Telling a secret field reads labels.
  return textTest(text)(document.body ? withoutSecrets(document.body, 'innerText') : '');
}
