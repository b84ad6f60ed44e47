// Binds each index to one node of one document.
import { parentOf, typeOf } from './dom.js';
import { StaleIndex } from './errors.js';

const indexes = new WeakMap();
export const nodes = new Map();
export let nextIndex = 0;

export function indexOf(node) {
  let index = indexes.get(node);
  if (index === undefined) {
    indexes.set(node, (index = nextIndex++));
    nodes.set(index, new WeakRef(node));
  }
  return index;
}

// A tab's frames share one count, which the service keeps. `heard` is where it saw this document stop: what
// lies beyond came from a call that was cut short, and may since have been given to another frame.
export function resumeCounting(heard, next) {
  for (let index = heard; index < nextIndex; index++) {
    indexes.delete(nodes.get(index)?.deref());
    nodes.delete(index);
  }
  nextIndex = next;
}

export function nodeAt(index) {
  const node = nodes.get(index)?.deref();
  if (!node?.isConnected) throw new StaleIndex(index);
  return node;
}

export function elementAt(index) {
  const node = nodeAt(index);
  return typeOf(node) === Node.ELEMENT_NODE ? node : parentOf(node);
}
