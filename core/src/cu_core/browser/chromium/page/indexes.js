// Binds each index to one node of one document.
import { parentOf, typeOf } from './dom.js';
import { StaleIndex } from './errors.js';

/** @type {WeakMap<Node, number>} */
const indexes = new WeakMap();
/** @type {Map<number, WeakRef<AnyNode>>} */
export const nodes = new Map();
export let nextIndex = 0;

/** @param {AnyNode} node */
export function indexOf(node) {
  let index = indexes.get(node);
  if (index === undefined) {
    indexes.set(node, (index = nextIndex++));
    nodes.set(index, new WeakRef(node));
  }
  return index;
}

/**
 * A tab's frames share one count, which the service keeps. `heard` is where the service last saw this document's
 * count stop. Later indexes came from a call that was cut short and may now be another frame's, so they are dropped.
 * @param {number} heard @param {number} next
 */
export function resumeCounting(heard, next) {
  for (let index = heard; index < nextIndex; index++) {
    indexes.delete(nodes.get(index)?.deref());
    nodes.delete(index);
  }
  nextIndex = next;
}

/** @param {number} index */
export function nodeAt(index) {
  const node = nodes.get(index)?.deref();
  if (!node?.isConnected) throw new StaleIndex(index);
  return node;
}

/** @param {number} index */
export function elementAt(index) {
  const node = nodeAt(index);
  return typeOf(node) === Node.ELEMENT_NODE ? node : parentOf(node);
}
