// Notes what a node says and which rows, cards or panes it stands in, so that identity.js can tell later if they changed.
import { attributeOf, firstChildOf, firstElementOf, hasAttributes, lastElementOf, matches, nextElementOf, nextOf, parentNodeOf, previousElementOf, previousOf, rootOf, tagOf, typeOf } from './dom.js';
import { hasOwnText } from './extent.js';
import { FIELDS, NOT_RENDERED, isEditor, words } from './names.js';
import { decidesFate } from './wording.js';

const MAX_PIECES = 24;
const MAX_ELEMENTS_NOTED = 120;
const MAX_ITEMS_AROUND = 4;
const MAX_ADDRESS = 100;
const MAX_RUN = 5;
const ACTIONS = words('button a input');
const ITEM_TAGS = words('tr li article');
const ITEM_ROLES = words('row listitem article option treeitem');
const NEVER_ITEMS = words('html body main td th tbody thead tfoot slot');
/** These come and go with the focus, and say nothing of the row that they are drawn in. */
const OPENS_OVER = words('listbox menu tooltip');
const HEADINGS = /^h[1-6]$/;
const KEY_ATTRIBUTES = ['data-id', 'data-key', 'data-row-key', 'data-row-id', 'data-item-id', 'row-id'];
const HAS_KEY = KEY_ATTRIBUTES.map(name => `[${name}]`).join();

/** @type {Map<AnyNode, Sighting>} */
let sightings = new Map();
/** @type {Map<AnyElement, Surroundings | null>} */
let surroundings = new Map();
/** @type {Map<Node, Peers>} */
let peersByParent = new Map();
/** The page may have changed since the last call, so nothing noted so far is reused. */
export function lookAfresh() {
  [sightings, surroundings, peersByParent] = [new Map(), new Map(), new Map()];
}

/** Not `parentOf`: a list's items are siblings in the markup, whichever slots show them. @param {Node} node @returns {AnyElement} */
function holderOf(node) {
  const parent = parentNodeOf(node);
  return !parent || typeOf(parent) === Node.ELEMENT_NODE ? /** @type {AnyElement} */ (parent) : /** @type {ShadowRoot} */ (parent).host;
}

/** A control, or a box that holds just one. @param {AnyElement} element */
function isActionCell(element) {
  const inner = firstElementOf(element);
  return ACTIONS.has(tagOf(element)) || (inner !== null && ACTIONS.has(tagOf(inner)) && !nextElementOf(inner) && !hasOwnText(element));
}

/** The same control, as each row of a list repeats it. @param {AnyElement} one @param {AnyElement} other */
const areTwins = (one, other) => other !== null && tagOf(one) === tagOf(other) && isActionCell(one) && isActionCell(other)
  && one.type === other.type && one.textContent === other.textContent;

/** @param {AnyElement} one @param {AnyElement} other */
function looksAlike(one, other) {
  if (!other || tagOf(one) !== tagOf(other)) return false;
  const these = attributeOf(one, 'class'), those = attributeOf(other, 'class'), first = firstElementOf(one), second = firstElementOf(other);
  if (!these || !those) return (first && tagOf(first)) === (second && tagOf(second));
  if (these === those || these.split(' ').some(name => name && those.split(' ').includes(name))) return !first === !second;
  return first !== null && areTwins(lastElementOf(one), lastElementOf(other)); // Odd and even rows end with the same control.
}

/** @param {AnyElement} element */
function isItem(element) {
  const tag = tagOf(element), role = attributeOf(element, 'role');
  if (ITEM_TAGS.has(tag) || ITEM_ROLES.has(role)) return true;
  if (NEVER_ITEMS.has(tag) || role?.endsWith('cell')) return false;
  const before = previousElementOf(element), after = nextElementOf(element);
  // A divider may stand between two items.
  return looksAlike(element, before) || looksAlike(element, after) || runBeside(element).length > 0
    || (before !== null && !firstChildOf(before) && looksAlike(element, previousElementOf(before)))
    || (after !== null && !firstChildOf(after) && looksAlike(element, nextElementOf(after)));
}

/** The heading with which a pane opens, or a dialog's first words. @param {AnyElement} element */
function titleOf(element) {
  const tag = tagOf(element), first = firstElementOf(element);
  if (NEVER_ITEMS.has(tag) || !first) return null;
  if (HEADINGS.test(tagOf(first))) return first;
  if (tag !== 'dialog' && !attributeOf(element, 'role')?.endsWith('dialog')) return null;
  return [...element.querySelectorAll(':not(button, button *, style, script)')].find(hasOwnText) ?? null;
}

/**
 * In a list with no element for each row, the nodes between a repeated control and its twin stand for its row.
 * @param {AnyElement} control @returns {AnyNode[]}
 */
function runBeside(control) {
  const isTick = control.type === 'checkbox' || control.type === 'radio';
  if (!isActionCell(control) || NEVER_ITEMS.has(tagOf(control)) || (tagOf(control) === 'input' && !isTick)) return [];
  /** @param {(element: Element) => AnyElement} step */
  const twinBy = step => {
    let other = step(control);
    for (let left = MAX_RUN; other && left && !areTwins(control, other); left--) other = step(other);
    return areTwins(control, other) ? other : null;
  };
  const before = twinBy(previousElementOf), after = twinBy(nextElementOf);
  if (!before && !after) return [];
  const [step, end] = isTick ? [nextOf, after] : [previousOf, before], run = [];
  for (let node = step(control); node && node !== end && run.length < MAX_RUN * 2; node = step(node)) run.push(node);
  return run;
}

/**
 * What a lone button such as "Reject" would be done to: the words with which its box opens.
 * @param {AnyElement} button @returns {AnyNode[]}
 */
function subjectOf(button) {
  if (!decidesFate(button.textContent) || surroundingsOf(button)) return [];
  const parent = holderOf(button), box = parent && ACTIONS.has(tagOf(firstElementOf(parent))) ? holderOf(parent) : parent;
  const first = box && !NEVER_ITEMS.has(tagOf(box)) && firstElementOf(box);
  return first && hasOwnText(first) && !ACTIONS.has(tagOf(first)) ? [first] : [];
}

// What is being noted. These run for every line of a read, so they make no closures and tidy no text.
/** @type {Piece[]} */
let noted = [];
let elementsLeft = 0;

/** @param {string | null} text @param {AnyElement} [button] @param {AnyElement} [field] */
function notePiece(text, button, field) {
  if (text && /\S/.test(text)) noted.push({ text, button, field, forms: undefined });
}

/** No style is asked for, so that hovering changes nothing. @param {AnyElement} element @param {AnyElement} [button] */
function noteElement(element, button) {
  const tag = tagOf(element), role = attributeOf(element, 'role');
  if (NOT_RENDERED.has(tag)) return;
  if (tag === 'button' || tag === 'summary' || role === 'button' || role === 'switch' || role === 'combobox') button = element;
  const label = attributeOf(element, tag === 'img' ? 'alt' : 'aria-label');
  notePiece(label, button);
  if (tag === 'img' && !label && !button && /^(?!data:)./.test(attributeOf(element, 'src') ?? '')) noted.push({ text: attributeOf(element, 'src').slice(-MAX_ADDRESS), picture: element });
  if (tag === 'input' && /^(button|submit|reset)$/.test(element.type)) return notePiece(element.value, element);
  if (tag === 'input' && /^(checkbox|radio|hidden|password)$/.test(element.type)) return;
  if (FIELDS.has(tag) || role === 'textbox' || isEditor(element)) {
    notePiece(attributeOf(element, 'placeholder'));
    return notePiece(FIELDS.has(tag) ? element.value : element.textContent, undefined, element);
  }
  const root = rootOf(element);
  if (root) noteChildren(root, button);
  noteChildren(element, button);
}

/** @param {Node} parent @param {AnyElement} [button] */
function noteChildren(parent, button) {
  let run = ''; // Frameworks split one phrase into several nodes.
  for (let child = firstChildOf(parent); child && noted.length < MAX_PIECES && elementsLeft > 0; child = nextOf(child)) {
    const type = typeOf(child);
    if (type === 3) run += child.data;
    if (type !== 1) continue;
    notePiece(run, button);
    run = '';
    if (OPENS_OVER.has(attributeOf(child, 'role'))) continue;
    elementsLeft--;
    noteElement(child, button);
  }
  notePiece(run, button);
}

/** @param {AnyNode} node */
function noteNode(node) {
  const type = typeOf(node);
  if (type === 3) notePiece(node.data);
  else if (type === 1) noteElement(node);
}

/** What a node says now. @param {AnyNode} node @returns {Sighting} */
export function sightingOf(node) {
  let sighting = sightings.get(node);
  if (sighting) return sighting;
  const kind = typeOf(node) === 1 ? tagOf(node) : '', parent = parentNodeOf(node);
  let peers = peersByParent.get(parent);
  while (peers && peers.kind !== kind) peers = peers.others;
  if (!peers) peersByParent.set(parent, (peers = { kind, all: [], others: peersByParent.get(parent) }));
  const beside = kind ? runBeside(node) : [], context = kind === 'button' && !beside.length ? subjectOf(node) : beside;
  noted = [];
  elementsLeft = MAX_ELEMENTS_NOTED;
  noteNode(node);
  context.forEach(noteNode);
  const key = kind && hasAttributes(node) && matches(node, HAS_KEY) ? KEY_ATTRIBUTES.map(name => attributeOf(node, name)).join() : '';
  sighting = { node, key, pieces: noted, peers };
  peers.all.push(sighting);
  sightings.set(node, sighting);
  return sighting;
}

/** Whether nothing at all differs, which is the usual case and quick to tell. @param {Sighting} then @param {Sighting} now */
export const isUnchanged = (then, now) => then.node === now.node && then.key === now.key && then.pieces.length === now.pieces.length
  && then.pieces.every((piece, place) => piece.text === now.pieces[place].text);

/** The items and titled panes around a node, from the inside out. @param {AnyNode} node @returns {Surroundings | null} */
export function surroundingsOf(node) {
  const unknown = [];
  let holder = holderOf(node);
  for (; holder && !surroundings.has(holder); holder = holderOf(holder)) unknown.push(holder);
  let outer = holder ? surroundings.get(holder) : null;
  for (const element of unknown.reverse()) {
    const inList = isItem(element), title = inList ? null : titleOf(element);
    if (inList || title) outer = { element, title, outer };
    surroundings.set(element, outer);
  }
  let around = outer;
  for (let count = 0; around && count < MAX_ITEMS_AROUND; count++, around = around.outer) around.seen ??= sightingOf(around.title ?? around.element);
  return outer;
}

/** What a pane's title says now, even if it was drawn again. @param {AnyElement} pane */
export const titleSightingOf = pane => titleOf(pane) && sightingOf(titleOf(pane));

/** @param {AnyNode} node */
export const standsInList = node => typeOf(node) === Node.ELEMENT_NODE && isItem(node);
