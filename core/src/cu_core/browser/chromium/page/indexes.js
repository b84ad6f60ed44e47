// Binds each index to one node of one document, for as long as that node stands for the same thing.
import { parentOf, typeOf } from './dom.js';
import { StaleIndex } from './errors.js';
import { identityOf, isExactly, stillHolds } from './identity.js';
import { lookAfresh } from './items.js';

/**
 * The model may have seen any read since an index was given out, so both the first and the latest must still hold.
 * @typedef {{index: number, first: Identity, latest: Identity}} Binding
 * @type {WeakMap<Node, Binding>}
 */
const indexes = new WeakMap();
/** @type {Map<number, WeakRef<AnyNode>>} */
export const nodes = new Map();
export let nextIndex = 0;

/** @param {Binding} binding */
const isIntact = ({ first, latest }) => stillHolds(latest) && (first === latest || stillHolds(first));

/**
 * A node that has come to stand for something else gets a new index, and its old one stays stale.
 * @param {AnyNode} node
 */
export function indexOf(node) {
  const binding = indexes.get(node), latest = identityOf(node);
  if (binding && (isExactly(binding.latest, latest) || isIntact(binding))) {
    binding.latest = latest;
    return binding.index;
  }
  indexes.set(node, { index: nextIndex, first: latest, latest });
  nodes.set(nextIndex, new WeakRef(node));
  return nextIndex++;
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
  lookAfresh();
}

/**
 * The node, if it still is what the index was given for. This is synchronous, so a listener can ask as an event arrives.
 * @param {number} index
 */
export function nodeAt(index) {
  const node = nodes.get(index)?.deref(), binding = indexes.get(node);
  lookAfresh();
  if (!node?.isConnected || binding?.index !== index || !isIntact(binding)) throw new StaleIndex(index);
  return node;
}

/** @param {number} index */
export function elementAt(index) {
  const node = nodeAt(index);
  return typeOf(node) === Node.ELEMENT_NODE ? node : parentOf(node);
}
