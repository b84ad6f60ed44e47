// Finds elements by a chain of steps, in the manner of Playwright's locators.
import { checkedState, flagsOf, isDisabled } from './controls.js';
import { attributeOf, childrenOf, descendantsOf, isVisible, matches, rootOf, tagOf, tidy } from './dom.js';
import { Refusal } from './errors.js';
import { elementAt, indexOf } from './indexes.js';
import { FIELDS, MASK, NOT_RENDERED, fieldValue, givenName, isSecret, isSecretEditor, labelText, nameOf, nativeName, roleOf, withoutSecrets } from './names.js';
import { refreshStyles } from './styles.js';
import { MAX_CHARACTERS } from './walker.js';
import { editorOf } from './widgets.js';

const MORE_ROLES = new Map(Object.entries({
  table: 'table', td: 'cell', th: 'columnheader', ul: 'list', ol: 'list', main: 'main', form: 'form', article: 'article',
  aside: 'complementary', header: 'banner', footer: 'contentinfo', section: 'region', fieldset: 'group', p: 'paragraph',
  hr: 'separator', output: 'status', figure: 'figure',
}));
/** @type {RoleState[]} */
const ROLE_STATES = ['checked', 'disabled', 'expanded', 'pressed', 'selected'];

/** @param {TextPattern} wanted @param {boolean} [exact] @returns {(text: string) => boolean} */
function matcher(wanted, exact) {
  if (typeof wanted !== 'string') {
    const pattern = new RegExp(wanted.source, wanted.flags.replace(/[gy]/g, ''));
    return text => pattern.test(tidy(text));
  }
  const needle = tidy(wanted), lower = needle.toLowerCase();
  return exact ? text => tidy(text) === needle : text => tidy(text).toLowerCase().includes(lower);
}

// The text under each element, worked out once for each search.
/** @type {Map<Element, string>} */
let texts;
/** @param {AnyElement} element @returns {string} */
function textOf(element) {
  if (!texts.has(element)) {
    const tag = tagOf(element);
    const parts = NOT_RENDERED.has(tag) || tag === 'head' ? [] : tag === 'input' ? [nativeName(element, tag)] : element.isContentEditable && isSecretEditor(element.closest('[contenteditable]') ?? element) ? [MASK]
      : childrenOf(element).map((/** @type {Node} */ child) => (child instanceof Element ? textOf(child) : child instanceof Text ? child.data : ''));
    texts.set(element, parts.join(''));
  }
  return texts.get(element);
}

/** @param {ParentNode} scope @param {string} selector */
function bySelector(scope, selector) {
  /**
   * Some frameworks copy a password into the value attribute, where a selector could test it letter by letter.
   * @param {AnyElement} element
   */
  const holdsSecret = element => element instanceof HTMLInputElement && element.defaultValue && isSecret(element);
  const all = descendantsOf(scope);
  if (/\[[^\]=]*(value|\\|\/\*)/i.test(selector) && descendantsOf(document).some(holdsSecret)) throw new Refusal('selectors cannot test values on a page that holds a password or a card number');
  const roots = [scope, ...[scope, ...all].map(each => each instanceof Element && rootOf(each)).filter(Boolean)];
  try {
    const found = new Set(roots.flatMap(root => [...root.querySelectorAll(selector)]));
    return all.filter(element => found.has(element));
  } catch {
    throw new Refusal(`${JSON.stringify(selector.slice(0, 200))} is not a valid CSS selector. For text, use getByText or filter({hasText}).`);
  }
}

/** @param {AnyElement} element @param {RoleStep} step */
function hasRole(element, { role, name, exact, level, includeHidden, ...states }) {
  const tag = tagOf(element);
  if ((roleOf(element, tag) ?? MORE_ROLES.get(tag)) !== role) return false;
  const drawn = tag === 'option' ? element.closest('select') ?? element : element;
  if (!includeHidden && (!drawn.checkVisibility({ visibilityProperty: true }) || matches(element, '[aria-hidden=true], [aria-hidden=true] *'))) return false;
  if (level !== undefined && Number(element.ariaLevel ?? tag[1]) !== level) return false;
  const flags = flagsOf(element, tag, role);
  if (ROLE_STATES.some(state => state in states && flags.includes(state) !== states[state])) return false;
  return name === undefined || matcher(name, exact)(nameOf(element, tag, role));
}

/** @param {ParentNode} scope @param {SearchStep} step */
function byStep(scope, step) {
  if (step.by === 'css') return bySelector(scope, step.selector);
  const all = descendantsOf(scope);
  if (step.by === 'role') return all.filter(element => hasRole(element, step));
  const fits = matcher(step.text, step.exact);
  if (step.by === 'attribute') return all.filter(element => attributeOf(element, step.name) !== null && fits(PROPERTIES.attribute(element, step.name)));
  if (step.by === 'label') return all.filter(element => [givenName(element), labelText(element)].some(text => text && fits(text)));
  /** @param {AnyNode} element */
  const holds = element => element instanceof Element && textOf(element) && fits(textOf(element));
  return all.filter(element => holds(element) && !childrenOf(element).some(holds));
}

/** @param {AnyElement} element @param {FilterStep} step @returns {boolean} */
function passes(element, { hasText, hasNotText, has, hasNot, visible }) {
  return (hasText === undefined || matcher(hasText)(textOf(element)))
    && (hasNotText === undefined || !matcher(hasNotText)(textOf(element)))
    && (!has || follow(has, element).length > 0)
    && (!hasNot || follow(hasNot, element).length === 0)
    && (visible === undefined || isVisible(element) === visible);
}

/** @param {Step[]} steps @param {ParentNode} start @returns {AnyElement[]} */
function follow(steps, start) {
  let found = [/** @type {AnyElement} */ (start)]; // Or the document, which the last line leaves out.
  for (const step of steps) {
    if (step.by === 'nth') found = found.slice(step.place, step.place + 1 || undefined);
    else if (step.by === 'filter') found = found.filter(element => passes(element, step));
    else if (step.by === 'and' || step.by === 'or') {
      const these = new Set(found), those = new Set(follow(step.steps, start));
      found = descendantsOf(start).filter(each => (step.by === 'or' ? these.has(each) || those.has(each) : these.has(each) && those.has(each)));
    } else found = [...new Set(found.flatMap(scope => byStep(scope, step)))];
  }
  return found.filter(each => each instanceof Element);
}

/** @param {Step[]} steps */
function locate(steps) {
  refreshStyles();
  texts = new Map();
  return follow(steps, document);
}

/** @param {AnyElement} element */
function maskedHtml(element) {
  let html = withoutSecrets(element, 'outerHTML');
  for (const field of [element, ...element.querySelectorAll('input')]) {
    if (!(field instanceof HTMLInputElement && field.defaultValue && isSecret(field))) continue;
    const masked = /** @type {HTMLInputElement} */ (field.cloneNode());
    masked.defaultValue = MASK;
    html = html.replaceAll(field.outerHTML, () => masked.outerHTML);
  }
  return html;
}

/** @satisfies {Record<string, (element: AnyElement, argument?: string) => unknown>} */
const PROPERTIES = {
  index: indexOf,
  count: () => 1,
  visible: isVisible,
  enabled: element => !isDisabled(element),
  checked: element => checkedState(element.control ?? element) === 'checked',
  innerText: element => withoutSecrets(element, 'innerText').slice(0, MAX_CHARACTERS),
  textContent: element => withoutSecrets(element, 'textContent').slice(0, MAX_CHARACTERS),
  html: element => maskedHtml(element).slice(0, MAX_CHARACTERS),
  attribute: (element, name) => (/^value$/i.test(name) && isSecret(element) ? attributeOf(element, name) && MASK : attributeOf(element, name)),
  value: element => {
    const field = element.control ?? element;
    if (!FIELDS.has(tagOf(field))) throw new Refusal(`<${tagOf(field)}> is not a field, and has no value`);
    return tagOf(field) === 'select' ? field.value : fieldValue(field);
  },
};

/** @param {Step[]} steps @param {keyof typeof PROPERTIES} property @param {string} argument */
export const query = (steps, property, argument) => locate(steps).map(element => PROPERTIES[property](element, argument));
/** @param {number[]} list */
export const elementsAt = list => list.map(elementAt);
/** @param {number} index */
export const isReady = index => isVisible(editorOf(elementAt(index)) ?? elementAt(index)) && !isDisabled(elementAt(index));
/** @param {string} text */
export function showsText(text) {
  refreshStyles(); // Telling a secret field reads labels.
  return matcher(text)(document.body ? withoutSecrets(document.body, 'innerText') : '');
}
