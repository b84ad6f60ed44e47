// Notes what a node says and which rows, cards or panes it stands in, so that identity.js can tell later if they changed.
import { attributeOf, firstChildOf, firstElementOf, hasAttributes, matches, nextElementOf, nextOf, parentNodeOf, previousElementOf, previousOf, rootOf, tagOf, tidy, typeOf } from './dom.js';
import { FIELDS, NOT_RENDERED, words } from './names.js';

const MAX_PIECES = 24;
const MAX_PIECE = 200;
const MAX_ELEMENTS_NOTED = 120;
const MAX_ITEMS_AROUND = 4;
const MAX_RUN = 8;
const ITEM_TAGS = words('tr li article');
const ITEM_ROLES = words('row listitem article option treeitem');
const NEVER_ITEMS = words('html body main td th tbody thead tfoot slot');
const HEADINGS = /^h[1-6]$/;
const KEY_ATTRIBUTES = ['data-id', 'data-key', 'data-row-key', 'data-row-id', 'data-item-id', 'row-id'];
const HAS_KEY = KEY_ATTRIBUTES.map(name => `[${name}]`).join();

/** @type {Map<AnyNode, Sighting>} */
let sightings = new Map();
/** @type {Map<AnyElement, Surroundings | null>} */
let surroundings = new Map();
/** @type {Map<Node, Map<string, Peers>>} */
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

/** @param {AnyElement} element */
const classesOf = element => attributeOf(element, 'class')?.split(' ') ?? [];

/** @param {AnyElement} one @param {AnyElement} other */
function looksAlike(one, other) {
  if (!other || tagOf(one) !== tagOf(other)) return false;
  const [these, those] = [classesOf(one), classesOf(other)], [first, second] = [firstElementOf(one), firstElementOf(other)];
  if (these.length && those.length) return these.some(name => those.includes(name)) && !first === !second;
  return (first && tagOf(first)) === (second && tagOf(second));
}

/** @param {AnyElement} element */
function isItem(element) {
  const tag = tagOf(element), role = attributeOf(element, 'role');
  if (ITEM_TAGS.has(tag) || ITEM_ROLES.has(role)) return true;
  if (NEVER_ITEMS.has(tag) || role?.endsWith('cell')) return false;
  const before = previousElementOf(element), after = nextElementOf(element);
  // A divider may stand between two items.
  return looksAlike(element, before) || looksAlike(element, after)
    || (before !== null && !firstChildOf(before) && looksAlike(element, previousElementOf(before)))
    || (after !== null && !firstChildOf(after) && looksAlike(element, nextElementOf(after)));
}

/** The heading with which a pane or a dialog opens. @param {AnyElement} element */
function titleOf(element) {
  if (NEVER_ITEMS.has(tagOf(element))) return null;
  const first = firstElementOf(element);
  return first && HEADINGS.test(tagOf(first)) ? first : null;
}

/**
 * In a list with no element for each row, the nodes between a repeated control and its twin stand for its row.
 * @param {AnyElement} control @returns {AnyNode[]}
 */
function runBeside(control) {
  const tag = tagOf(control), isTick = tag === 'input' && /^(checkbox|radio)$/.test(control.type);
  if (!isTick && tag !== 'button') return [];
  /** @param {AnyNode} node */
  const isTwin = node => typeOf(node) === Node.ELEMENT_NODE && tagOf(node) === tag && node.type === control.type && node.textContent === control.textContent;
  const [before, after] = [previousOf, nextOf].map(step => {
    const run = [];
    let node = step(control);
    for (; node && run.length < MAX_RUN && !isTwin(node); node = step(node)) run.push(node);
    return { run, hasTwin: node !== null && isTwin(node) };
  });
  return before.hasTwin || after.hasTwin ? (isTick ? after : before).run : [];
}

/**
 * The runs of text, labels and field values in some nodes. No style is asked for, so that hovering changes nothing.
 * @param {AnyNode[]} nodes
 */
function piecesIn(nodes) {
  /** @type {Piece[]} */
  const pieces = [];
  let elementsLeft = MAX_ELEMENTS_NOTED;
  /** @param {string | null} raw @param {AnyElement} [button] @param {AnyElement} [field] */
  const add = (raw, button, field) => {
    const text = raw && tidy(raw.slice(0, MAX_PIECE * 4)).slice(0, MAX_PIECE);
    if (text) pieces.push({ text, button, field });
  };
  /** @param {AnyElement} element @param {AnyElement} [button] */
  function note(element, button) {
    const tag = tagOf(element);
    if (NOT_RENDERED.has(tag)) return;
    let isEditor = false;
    if (tag === 'button' || tag === 'summary') button = element;
    if (hasAttributes(element)) {
      const role = attributeOf(element, 'role');
      if (role === 'button' || role === 'switch' || role === 'combobox') button = element;
      isEditor = role === 'textbox' || (attributeOf(element, 'contenteditable') !== null && element.isContentEditable);
      add(attributeOf(element, tag === 'img' ? 'alt' : 'aria-label'), button);
    }
    if (tag === 'input' && /^(button|submit|reset)$/.test(element.type)) return add(element.value, element);
    if (tag === 'input' && /^(checkbox|radio|hidden|password)$/.test(element.type)) return;
    if (isEditor || FIELDS.has(tag)) {
      add(attributeOf(element, 'placeholder'));
      return add(isEditor ? element.textContent : element.value, undefined, element);
    }
    const root = rootOf(element);
    if (root) noteChildren(root, button);
    noteChildren(element, button);
  }
  /** @param {Node} parent @param {AnyElement} [button] */
  function noteChildren(parent, button) {
    let run = ''; // Frameworks split one phrase into several nodes.
    for (let child = firstChildOf(parent); child && pieces.length < MAX_PIECES && elementsLeft > 0; child = nextOf(child)) {
      const type = typeOf(child);
      if (type === Node.TEXT_NODE) run += child.data;
      if (type !== Node.ELEMENT_NODE) continue;
      add(run, button);
      run = '';
      elementsLeft--;
      note(child, button);
    }
    add(run, button);
  }
  for (const node of nodes) {
    if (typeOf(node) === Node.TEXT_NODE) add(node.data);
    else if (typeOf(node) === Node.ELEMENT_NODE) note(node);
  }
  return pieces;
}

/** What a node says now. @param {AnyNode} node @returns {Sighting} */
export function sightingOf(node) {
  let sighting = sightings.get(node);
  if (sighting) return sighting;
  const isElement = typeOf(node) === Node.ELEMENT_NODE, parent = parentNodeOf(node), kind = isElement ? tagOf(node) : '';
  if (!peersByParent.has(parent)) peersByParent.set(parent, new Map());
  const byKind = peersByParent.get(parent);
  if (!byKind.has(kind)) byKind.set(kind, { all: [] });
  const key = isElement && matches(node, HAS_KEY) ? KEY_ATTRIBUTES.map(name => attributeOf(node, name)).join() : '';
  sighting = { node, key, pieces: piecesIn(isElement ? [node, ...runBeside(node)] : [node]), peers: byKind.get(kind) };
  sighting.peers.all.push(sighting);
  sightings.set(node, sighting);
  return sighting;
}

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
