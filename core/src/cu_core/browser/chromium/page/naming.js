// Finds the element that a name stands for. A name is matched whole, so "Delete" is never "Delete all".
import { ITEM, isAnothers, isInBranch, isOpener, openedBy, rowAround } from './belonging.js';
import { FIELD_GROUP, coreName, fieldCaptioned, fieldsIn, fileFieldCaptioned, isOffered, nearness, plainName, takesValue } from './captions.js';
import { controlOf, isDisabled, wordsFor } from './controls.js';
import { attributeOf, boxOf, descendantsOf, drawnIn, firstChildOf, firstElementOf, hasAttributes, isWithin, matches, nextOf, parentOf, tagOf, tidy, typeOf } from './dom.js';
import { inFront, stowedNow } from './foreground.js';
import { cellUnder, columnOf } from './grids.js';
import { elementAt, indexOf } from './indexes.js';
import { surroundingsOf } from './items.js';
import { CONTROLS, FIELDS, NOT_RENDERED, givenName, nameOf, roleOf, withoutSecrets, words } from './names.js';
import { ariaRoleOf } from './roles.js';
import { HEADING, sectionOf } from './sections.js';
import { isClickable, refreshStyles } from './styles.js';
import { NESTED_CONTROLS } from './walker.js';
import { isControl, outwards } from './widgets.js';

const ALIKE_ROLES = [words('button link generic'), words('textbox searchbox combobox spinbutton'), words('checkbox switch'),
  words('table grid treegrid'), words('cell gridcell'), words('dialog alertdialog'), words('menuitem menuitemcheckbox menuitemradio')];
export const AREA = `${FIELD_GROUP}, dialog, section, form, nav, aside, table, [role=dialog], [role=region], [role=tabpanel]`;
const CONTROL_LEVELS = 6;
const MAX_NAME = 300;
const MAX_LISTED = 8;
const NEAR_ENOUGH = 0.4;
/** How well a name fits, from the best. */
const FIT = { name: 0, shown: 1, text: 2, core: 3, coreText: 4, start: 5 };

/**
 * @typedef {'click' | 'drop' | 'fill' | 'read' | 'upload'} Purpose
 * @typedef {{node: AnyNode, element: AnyElement, fit: number, name: string, isStart?: boolean, isRecounted?: boolean}} Candidate
 *   The name that was asked for may be only the start of its own, or differ from it by a count.
 * @typedef {{isStrict?: boolean, counted?: boolean, inRow?: boolean, column?: string}} Rules
 *   A replay is strict, since no model sees what a name was taken for. With `inRow`, the path is a row's text and a name.
 */

/** @param {AnyElement} element */
export const anyRoleOf = element => roleOf(element, tagOf(element)) ?? ariaRoleOf(element) ?? (tagOf(element) === 'form' ? 'form' : 'generic');

/** The texts that an element holds itself. Frameworks split one phrase into several nodes. @param {AnyElement} element */
export function ownTexts(element) {
  /** @type {[AnyNode, string][]} */
  const runs = [];
  let isInRun = false;
  for (let child = firstChildOf(element); child; child = nextOf(child)) {
    if (typeOf(child) === Node.TEXT_NODE && isInRun) runs.at(-1)[1] += child.data;
    else if (typeOf(child) === Node.TEXT_NODE && /\S/.test(child.data)) isInRun = runs.push([child, child.data]) > 0;
    else if (typeOf(child) === Node.ELEMENT_NODE) isInRun = false;
  }
  return runs.filter(([, text]) => text.length <= MAX_NAME);
}

/**
 * Every name on the page that holds `needle`, with how well it would fit if it were the one.
 * @param {ParentNode} scope @param {string} needle
 */
function* namesIn(scope, needle, wantsField = false) {
  const holds = (/** @type {string} */ text) => text && text.toLowerCase().includes(needle);
  for (const element of scope instanceof Element ? drawnIn(scope) : descendantsOf(scope)) {
    const tag = tagOf(element), isPlain = !hasAttributes(element);
    if (NOT_RENDERED.has(tag) || (tag === 'option' && FIELDS.has(tagOf(parentOf(element) ?? element)))) continue;
    const role = roleOf(element, tag), written = isPlain ? [] : ['title', 'placeholder', 'aria-placeholder', 'alt'].map(name => attributeOf(element, name));
    const isNamed = !isPlain && matches(element, '[aria-label], [aria-labelledby]');
    if (isNamed || (CONTROLS.has(role) && (!wantsField || takesValue(element)) && (tag !== 'a' || firstElementOf(element) || holds(element.textContent)))) {
      yield { node: element, element, fit: isControl(element) || takesValue(element) ? FIT.name : FIT.text, name: nameOf(element, tag, role) };
    }
    for (const name of written) if (holds(name)) yield { node: element, element, fit: isControl(element) ? FIT.shown : FIT.text, name };
    const texts = tag === 'textarea' || tag === 'select' ? [] : ownTexts(element);
    // A menu underlines one letter, and a search marks a part of a word.
    if (!texts.length || !holds(element.textContent) || (element.isContentEditable && withoutSecrets(element, 'textContent') !== element.textContent)) continue;
    for (const [node, name] of texts) if (holds(name)) yield { node: firstElementOf(element) ? node : element, element, fit: FIT.text, name };
    for (const outer of outwards(element).take(3)) {
      if (outer.textContent.length > MAX_NAME) break;
      if (firstElementOf(outer) && (needle || !outer.querySelector(NESTED_CONTROLS))) yield { node: outer, element: outer, fit: FIT.text, name: withoutSecrets(outer, 'innerText') };
      if (!getComputedStyle(outer).display.startsWith('inline')) break;
    }
  }
}

/** @param {Candidate} candidate @param {AnyElement | undefined} element @returns {Candidate[]} */
const movedTo = (candidate, element, fit = candidate.fit) => (element ? [{ ...candidate, node: element, element, fit }] : []);

/** What a name that was found stands for. @param {Candidate} candidate @param {Purpose} purpose @param {string} role @returns {Candidate[]} */
function meantBy(candidate, purpose, role) {
  const { element, fit } = candidate, around = outwards(element).take(CONTROL_LEVELS).toArray();
  const control = around.find(isControl), label = around.find(each => tagOf(each) === 'label');
  if ((!control && !label && element.closest('[role=tooltip]')) || !isOffered(element)) return [];
  if (role) {
    const alike = ALIKE_ROLES.find(roles => roles.has(role)) ?? new Set([role]), captioned = label && fieldCaptioned(element);
    const all = [...(captioned ? [captioned] : []), ...outwards(element)], exact = all.find(each => anyRoleOf(each) === role);
    if (role === 'text' || role === 'generic') return control ? [] : [candidate];
    return movedTo(candidate, exact ?? all.slice(0, CONTROL_LEVELS).find(each => anyRoleOf(each) !== 'generic' && alike.has(anyRoleOf(each))), exact ? fit : fit + FIT.start);
  }
  if (purpose === 'fill') {
    if (takesValue(element) || (matches(element, FIELD_GROUP) && fit <= FIT.text && givenName(element))) return [candidate];
    if (control) return takesValue(control) && !control.isContentEditable ? movedTo(candidate, control, fit + FIT.start) : [];
    return movedTo(candidate, fieldCaptioned(element, candidate.node), label ? Math.min(fit, fit - 1) : fit);
  }
  const files = purpose === 'upload' && !control && fileFieldCaptioned(element, candidate.node);
  if (files && !around.some(each => tagOf(each) !== 'body' && isClickable(each, getComputedStyle(each)))) return movedTo(candidate, files, fit - FIT.text);
  // A table of contents repeats each heading.
  if (purpose === 'read') return [{ ...candidate, fit: element.closest(`${HEADING}, caption, legend`) || (element === candidate.node && givenName(element) && !control) ? FIT.name - 1 : fit }];
  if (purpose === 'drop' && element.closest(HEADING)) return movedTo(candidate, sectionOf(element).findLast(each => boxOf(each).height) ?? element);
  // A day's number is in a corner of its cell, and a calendar may take a drop there for the next day.
  const labelled = purpose === 'drop' && element.id && around.find(each => attributeOf(each, 'aria-labelledby')?.split(' ').includes(element.id));
  if (labelled) return movedTo(candidate, labelled);
  if (label?.control && !control && isOffered(label.control)) return movedTo(candidate, label.control, fit - 1);
  // The words in an editor are a place of their own.
  if (control && !control.isContentEditable) return movedTo(candidate, control, control === element && fit !== FIT.text && fit !== FIT.coreText ? fit : fit - 1);
  return around.some(each => tagOf(each) !== 'body' && isClickable(each, getComputedStyle(each))) ? [{ ...candidate, fit: fit - 0.5 }] : [candidate];
}

/** @param {ParentNode} scope @param {string} name @param {string} role @param {Purpose} purpose @returns {Candidate[]} */
function candidatesFor(scope, name, role, purpose) {
  if (!name) {
    const alike = ALIKE_ROLES.find(roles => roles.has(role));
    return descendantsOf(scope).filter(each => (anyRoleOf(each) === role || (anyRoleOf(each) !== 'generic' && alike?.has(anyRoleOf(each)))) && isOffered(each))
      .map(element => ({ node: element, element, fit: Number(anyRoleOf(element) !== role), name: '' }));
  }
  const wanted = plainName(name), core = coreName(wanted), found = [];
  const parts = core.match(/[a-z\d]+/g) ?? [''], needle = parts.reduce((longest, word) => (word.length > longest.length ? word : longest));
  for (const candidate of namesIn(scope, needle, purpose === 'fill' && !role)) {
    // Making a name plain is slow, and brings no new word out of ASCII.
    const lower = candidate.name.toLowerCase();
    if (!parts.every(part => lower.includes(part)) && /^\p{ASCII}*$/u.test(lower)) continue;
    const plain = plainName(candidate.name);
    // "Email" is the field "Email address". A button is never taken by its start.
    const isStart = purpose === 'fill' && plain.startsWith(`${wanted} `) && (candidate.fit < FIT.text || candidate.element.closest('label'));
    const fit = plain === wanted ? candidate.fit : coreName(plain) === wanted || plain === core ? FIT.core + Number(candidate.fit === FIT.text) : isStart ? FIT.start + 1 : null;
    if (fit === null) continue;
    const looseness = fit > FIT.start ? { isStart: true } : { isRecounted: plain.replace(/\D/g, '') !== wanted.replace(/\D/g, '') };
    found.push(...meantBy({ ...candidate, ...looseness, fit }, purpose, role));
  }
  return found;
}

/** @param {Candidate[]} all @param {string} name @returns {Candidate[]} */
function bestOf(all, name) {
  let best = inFront(all);
  /** @param {(each: Candidate) => boolean} isBetter */
  const prefer = isBetter => (best = best.some(isBetter) ? best.filter(isBetter) : best);
  const fit = best.reduce((least, each) => Math.min(least, each.fit), Infinity);
  prefer(each => each.fit === fit);
  prefer(each => tidy(each.name) === name);
  // A row and its cell, or a tab and its link, are one thing. So are two links to one place.
  const holders = new Set(best.flatMap(each => outwards(each.element).drop(1).toArray())), inner = best.filter(each => !holders.has(each.element));
  // In the items of one list, such links may each do something more.
  const items = new Set(inner.map(each => surroundingsOf(each.element)?.element).filter(Boolean));
  const isInOneList = Map.groupBy(items, parentOf).values().some(list => list.length > 1 && list.some(item => item.querySelectorAll('a').length < 4));
  const keyOf = (/** @type {Candidate} */ { element }) => (element instanceof HTMLAnchorElement && /^http[^#]*(#.+)?$/.test(element.href) && !isDisabled(element) && !isInOneList ? element.href : element);
  return [...Map.groupBy(inner, keyOf).values()].map(([first]) => first);
}

/** The part of the page that some words open. A heading is left to `sectionOf`. @param {AnyElement} element @returns {AnyElement} */
function areaOpenedBy(element) {
  if (matches(element, AREA) || givenName(element)) return element;
  const size = element.textContent.trim().length;
  return element.closest(HEADING) ?? element.closest(`${ITEM}, table`) ?? outwards(element).find(each => each.textContent.trim().length > size) ?? element;
}

/** The candidates inside each element. @param {Candidate[]} candidates */
function byBox(candidates) {
  /** @type {Map<AnyElement, Candidate[]>} */
  const held = new Map();
  for (const each of candidates) for (const box of outwards(each.element)) (held.get(box) ?? held.set(box, []).get(box)).push(each);
  return held;
}

/**
 * Of some candidates, those nearest to an anchor: in the smallest box around it that has any. No other row's are taken.
 * @param {AnyElement} anchor @param {Candidate[]} candidates @param {Map<AnyElement, Candidate[]>} held @param {Purpose} purpose
 * @returns {Candidate[]}
 */
function beside(anchor, candidates, held, purpose) {
  if (matches(anchor, '[role=treeitem][aria-expanded]')) return candidates.filter(each => isInBranch(each.element, anchor));
  if (isOpener(anchor)) return openedBy(anchor, candidates);
  for (const box of outwards(anchor)) {
    const inside = (held.get(box) ?? []).filter(each => each.element !== anchor);
    const own = inside.filter(each => !isAnothers(each.element, anchor, box));
    if (own.length || (inside.length && !matches(box, ITEM))) return own;
    if (!matches(box, ITEM)) continue;
    const cells = candidates.flatMap(each => movedTo(each, cellUnder(each.element, box), FIT.name));
    if (purpose === 'upload') return cells.flatMap(each => movedTo(each, fieldsIn(each.element).find(field => field.type === 'file') ?? each.element));
    return purpose === 'fill' ? cells.flatMap(each => movedTo(each, fieldsIn(each.element)[0] ?? each.element)) : cells;
  }
  return [];
}

/** The one row that has all the anchors, if they open nothing. @param {Candidate[]} anchors @param {ParentNode} scope */
function rowOfAll(anchors, scope) {
  const [row, ...others] = new Set(anchors.map(({ element }) => (isOpener(element) ? undefined : outwards(element).find(each => matches(each, ITEM)))));
  return row && !others.length && (scope instanceof Element ? isWithin(row, scope) : scope === document) ? row : undefined;
}

/** @param {Candidate} candidate */
function lineFor({ node, element, name }, withPlace = false) {
  const role = roleOf(element, tagOf(element));
  const line = CONTROLS.has(role) ? wordsFor({ ...controlOf(element, tagOf(element), role, false), more: '' }) : `${indexOf(node)} ${role ?? 'text'} ${tidy(name)}`;
  const hasMore = (/** @type {AnyElement} */ each) => each.textContent.trim().length > element.textContent.trim().length;
  const place = withPlace && [element.closest('tr, [role=row]'), ...outwards(element).take(CONTROL_LEVELS)].find(each => each && hasMore(each));
  return `${line.slice(0, 100)}${place ? `, in: ${tidy(withoutSecrets(place, 'innerText')).slice(0, 60)}` : ''}`;
}

/** The names most like one that fits nothing, or for a field all of them. @param {ParentNode} scope @param {string} name @param {Purpose} purpose */
function nearestTo(scope, name, purpose) {
  const wanted = plainName(name);
  const named = [...namesIn(scope, '')].filter(each => each.name.trim() && (purpose !== 'fill' || takesValue(each.element) || tagOf(each.element) === 'label'));
  const rated = named.map(each => ({ ...each, fit: -nearness(wanted, plainName(each.name)) })).filter(each => purpose === 'fill' || -each.fit > NEAR_ENOUGH)
    .sort((one, other) => one.fit - other.fit);
  // A name that each row repeats must not crowd out the others.
  const few = Map.groupBy(rated, each => each.name).values().flatMap(same => same.slice(0, MAX_LISTED)).take(MAX_LISTED * 10).toArray();
  const shown = inFront(few.flatMap(each => meantBy(each, purpose, '').map(meant => ({ ...meant, fit: each.fit }))));
  const distinct = [...Map.groupBy(shown, each => plainName(each.name)).values()].map(([first]) => lineFor(first));
  return [...new Set(distinct)].slice(0, MAX_LISTED);
}

/** A table that has become a list has no columns to go by. @param {AnyElement} element @param {string} column */
function isInColumn(element, column) {
  const header = column && columnOf(element);
  return !header || coreName(plainName(header)) === coreName(plainName(column));
}

/**
 * What a flow must say to find this element as strictly as it can.
 * @param {Candidate} found @param {Candidate[]} anchors Those that the step before it fitted.
 */
function meaningOf(found, anchors) {
  const row = rowAround(found.element);
  const anchor = row && anchors.find(each => !each.isRecounted && !isOpener(each.element) && isWithin(each.element, row));
  return { whole: found.isStart ? tidy(found.name).toWellFormed() : '', counted: Boolean(found.isRecounted), column: anchor ? columnOf(anchor.element) : null };
}

/**
 * The elements that fit best. With none, `place` is the step that nothing fits, and `anchors` what fitted the one before.
 * @param {ParentNode} scope @param {string[]} path Names of what it stands in, and then its own.
 * @param {string} role @param {Purpose} purpose @param {Rules} rules
 */
export function followPath(scope, path, role, purpose, rules) {
  /** @type {Candidate[]} */
  let found = null;
  /** @type {Candidate[]} */
  let anchors = [];
  for (const [place, name] of path.entries()) {
    const isLast = place === path.length - 1;
    const candidatesIn = (/** @type {ParentNode} */ box) => (isLast
      ? candidatesFor(box, name, role, purpose).filter(each => !rules.isStrict || (!each.isStart && (rules.counted || !each.isRecounted)))
      : candidatesFor(box, name, '', 'click').filter(each => !rules.inRow || (!each.isRecounted && isInColumn(each.element, rules.column))));
    let all = found ? [] : candidatesIn(scope);
    if (found) {
      anchors = found;
      const near = (/** @type {Candidate[]} */ some) => {
        const shown = inFront(some), held = byBox(shown);
        return anchors.flatMap(({ element }) => beside(element, shown, held, purpose)
          .filter(each => !rules.inRow || isWithin(element, rowAround(each.element) ?? element)));
      };
      // A long list repeats its names in each row, and the other rows need not be read if this one shows its own.
      const row = rowOfAll(anchors, scope), inRow = row ? candidatesIn(row) : [], isStowed = stowedNow();
      if (inRow.length && !inRow.some(each => isStowed(each.element))) all = near(inRow);
      if (!all.length) all = near(candidatesIn(scope));
      if (!all.length && isLast) {
        const headers = candidatesFor(scope, name, '', 'read'), own = new Set(headers.map(header => header.element));
        all = near(headers).filter(each => !own.has(each.element));
      }
    }
    found = isLast ? bestOf(all, name) : inFront(all);
    if (!found.length) return { found, place, anchors };
  }
  if (purpose === 'read' && !role && path.length === 1) found = bestOf(found.flatMap(each => movedTo(each, areaOpenedBy(each.element))), '');
  return { found, place: path.length, anchors };
}

/**
 * Gives the elements that fit best, and how well. With none, it gives the nearest, and the step that must first be opened or hovered over.
 * @param {string[]} path @param {string} role @param {Purpose} purpose @param {number | null} within @param {boolean} listsNearest
 * @param {Rules} rules
 */
export function findNamed(path, role, purpose, within, listsNearest, rules) {
  refreshStyles();
  const scope = within === null ? document : elementAt(within);
  const { found, place, anchors } = followPath(scope, path, role, purpose, rules);
  if (!found.length) {
    const [only, other] = bestOf(anchors, path[place - 1]);
    const isShut = only && isOpener(only.element) && only.element.ariaExpanded !== 'true';
    const step = only && !other && boxOf(only.element).width ? { index: indexOf(only.node), place, opens: isShut } : null;
    return { missing: path[place], lines: listsNearest ? nearestTo(scope, path[place], place === path.length - 1 ? purpose : 'click') : [], step };
  }
  const listed = found.slice(0, MAX_LISTED);
  const indexes = listed.map(each => indexOf(each.node)), lines = listed.map(each => lineFor(each, found.length > 1));
  return { fit: found[0].fit, count: found.length, indexes, lines, meaning: meaningOf(found[0], anchors) };
}
