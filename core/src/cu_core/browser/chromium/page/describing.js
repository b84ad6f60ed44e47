// Finds a name that stands for an element and no other, for a flow. It is the reverse of naming.js.
import { rowAround } from './belonging.js';
import { attributeOf, descendantsOf, focusedElement, isWithin, matches, parentOf, previousElementOf, previousOf, tagOf, tidy, typeOf } from './dom.js';
import { columnOf } from './grids.js';
import { elementAt, nodeAt } from './indexes.js';
import { FIELDS, GLYPHS, MASK, givenName, isSecret, nameOf, withoutSecrets } from './names.js';
import { AREA, anyRoleOf, followPath, ownTexts } from './naming.js';
import { HEADING } from './sections.js';
import { refreshStyles } from './styles.js';
import { isControl, outwards } from './widgets.js';

/** @typedef {import('./naming.js').Purpose} Purpose */

// Each try searches the page. Unless a flow is known to be wanted, a large page is searched only around the element.
const QUICKLY_SEARCHED = 1000;
const MAX_TRIES = 24;
const MAX_ANCHORS = 8;
const MAX_LABEL = 100;
const LEVELS_AROUND = 6;
const TAKES_SECRETS = 'input[type=password], [autocomplete~=one-time-code]';

/** @param {(string | null | undefined)[]} texts */
const usableNames = texts => [...new Set(texts.map(text => tidy((text ?? '').replace(GLYPHS, '')).toWellFormed()))]
  .filter(text => text && text.length <= MAX_LABEL && !text.includes(' > ') && !text.includes(MASK));

/** @param {AnyElement} element */
const sizeOf = element => Element.prototype.getElementsByTagName.call(element, '*').length;

/** The texts of a box that are not the element's. What a field holds names nothing. @param {AnyElement} box @param {AnyElement} element */
function textsBeside(box, element) {
  if (sizeOf(box) > QUICKLY_SEARCHED) return [];
  const others = [box, ...descendantsOf(box)].filter(each => !isWithin(each, element) && !each.isContentEditable
    && !each.closest('button, [role=button], select, textarea, script, style') && each.checkVisibility());
  const texts = usableNames(others.flatMap(each => ownTexts(each).map(([, text]) => text)));
  // A bare number may be only the row's place in the list.
  const isWordy = (/** @type {string} */ text) => /\p{L}/u.test(text);
  return [...texts.filter(isWordy), ...texts.filter(text => !isWordy(text))].slice(0, MAX_ANCHORS);
}

/** The text just before a field, or before a box around it. @param {AnyElement} field */
function captionsBefore(field) {
  return outwards(field).take(LEVELS_AROUND).toArray().flatMap(each => {
    const node = previousOf(each), before = previousElementOf(each);
    return [node && typeOf(node) === Node.TEXT_NODE ? node.data : '', before && sizeOf(before) < LEVELS_AROUND ? withoutSecrets(before, 'innerText') : ''];
  });
}

/** The title of each part of the page that holds the element, from the inside. @param {AnyElement} element */
function* titlesAround(element) {
  for (const box of outwards(element).drop(1)) {
    const title = Element.prototype.querySelector.call(box, `${HEADING}, legend, caption`);
    yield* usableNames([matches(box, AREA) ? givenName(box) : '', title && !isWithin(element, title) ? withoutSecrets(title, 'innerText') : '']);
  }
}

/** @param {AnyElement} element @param {AnyNode} node @param {Purpose} purpose */
function ownNames(element, node, purpose) {
  const isField = FIELDS.has(tagOf(element)) || element.isContentEditable, row = element.closest('tr, [role=row]');
  const cell = element.closest('td, [role=gridcell], [role=cell]'), headers = row?.closest('table, [role=grid], [role=table]')?.querySelectorAll('th, [role=columnheader]');
  const header = cell && (purpose === 'fill' || isField) ? headers?.[[...row.children].indexOf(cell)] : null;
  const shown = isField || sizeOf(element) > QUICKLY_SEARCHED ? [] : [typeOf(node) === Node.TEXT_NODE ? node.data : '', withoutSecrets(element, 'innerText')];
  const isPart = purpose === 'read' || purpose === 'drop';
  return usableNames([
    isControl(element) ? nameOf(element, tagOf(element), anyRoleOf(element)) : givenName(element),
    ...['placeholder', 'title', 'alt'].map(name => attributeOf(element, name)), header?.textContent, ...shown,
    isPart ? element.querySelector(`${HEADING}, caption, legend`)?.textContent : '', ...(isField || purpose === 'fill' ? usableNames(captionsBefore(element)).slice(0, 1) : []),
  ]);
}

/**
 * The names to try, from the best. An element in a row goes by that row even if it is now the only one of its name,
 * since another day's only row may be another.
 * @param {AnyElement} element @param {string[]} names @param {string[]} rowTexts @param {boolean} mayBeBare
 * @returns {Generator<[string[], string]>}
 */
function* pathsTo(element, names, rowTexts, mayBeBare) {
  const role = anyRoleOf(element), roles = role === 'generic' ? [''] : mayBeBare ? ['', role] : [role, ''];
  const ends = /** @type {[string, string][]} */ (names.length ? names.flatMap(name => roles.map(each => [name, each])) : role === 'generic' ? [] : [['', role]]);
  const after = (/** @type {string[]} */ anchors) => anchors.flatMap(anchor => ends.slice(0, 2).map(([name, each]) => /** @type {[string[], string]} */ ([[anchor, name], each])));
  yield* after(rowTexts.slice(0, 4));
  for (const [name, each] of ends) yield [[name], each];
  const box = outwards(element).drop(1).take(LEVELS_AROUND).find(each => textsBeside(each, element).length);
  yield* after([...new Set([...titlesAround(element).take(2), ...(box ? textsBeside(box, element) : [])])]);
}

/** @param {AnyElement} row @param {string} text */
function columnWith(row, text) {
  const holder = descendantsOf(row).find(each => usableNames(ownTexts(each).map(([, own]) => own)).includes(text));
  return holder ? columnOf(holder) : '';
}

/** @param {number} index @param {Purpose} purpose @param {boolean} isThorough */
export function describeTarget(index, purpose, isThorough) {
  refreshStyles();
  const node = nodeAt(index), given = elementAt(index);
  const control = purpose === 'click' || purpose === 'upload' ? outwards(given).take(LEVELS_AROUND).find(isControl) : null;
  const element = control && !control.isContentEditable ? control : given, names = ownNames(element, node, purpose);
  // A control's role and whole name are the best fit that there is, so nothing further away can win over it.
  const isInPart = !isThorough && isControl(element) && names.length > 0 && sizeOf(document.documentElement) > QUICKLY_SEARCHED;
  let scope = /** @type {AnyElement} */ (parentOf(element));
  while (isInPart && parentOf(scope) && sizeOf(parentOf(scope)) <= QUICKLY_SEARCHED) scope = parentOf(scope);
  if (isInPart && sizeOf(scope) > QUICKLY_SEARCHED) return { names: [{ role: anyRoleOf(element), name: names[0] }], is_checked_in_part: true };
  const row = purpose === 'read' || anyRoleOf(element) === 'link' && element.closest('nav') ? null : rowAround(element);
  const rowTexts = row && (isControl(element) || purpose === 'fill') ? textsBeside(row, element) : [];
  const isMeant = (/** @type {AnyElement} */ found) => found === element
    || (!isControl(element) && !isControl(found) && isWithin(found, element) && (purpose !== 'read' || matches(found, HEADING)));
  for (const [path, role] of pathsTo(element, names, rowTexts, purpose === 'fill').take(isThorough ? MAX_TRIES : MAX_TRIES / 3)) {
    const inRow = path.length > 1 && rowTexts.includes(path[0]), name = path.join(' > ');
    const rules = { isStrict: true, inRow, column: inRow ? columnWith(row, path[0]) : '' };
    const { found } = followPath(isInPart ? scope : document, path, role, purpose, rules);
    if (found.length !== 1 || !isMeant(found[0].element)) continue;
    const byRow = (/** @type {string} */ text) => ({ role, name: path[1], row: text, column: columnWith(row, text) });
    return { names: inRow ? [...new Set([path[0], ...rowTexts])].map(byRow) : [role ? { role, name } : name], is_checked_in_part: isInPart };
  }
  return {};
}

/**
 * Whether text for an element, or for the focus, is a secret. Null if the focus is in a frame.
 * @param {number | null} index @param {boolean} mayMoveOn A tab in the text takes it to other fields.
 */
export function takesSecret(index, mayMoveOn) {
  const element = index === null ? focusedElement() : elementAt(index);
  if (!element) return false;
  if (matches(element, 'iframe, frame')) return null;
  const fields = descendantsOf(mayMoveOn ? document : tagOf(element) === 'body' ? document.head ?? element : element).filter(each => tagOf(each) === 'input');
  return [element, ...fields].some(each => matches(each, TAKES_SECRETS) || isSecret(each));
}

export const hasFocusInside = () => document.hasFocus();
