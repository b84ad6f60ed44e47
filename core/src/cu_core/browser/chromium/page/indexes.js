// Binds each index to one node of one document, for as long as that node stands for the same thing.
import { parentNodeOf, parentOf, typeOf } from './dom.js';
import { StaleIndex } from './errors.js';
import { identityOf, isExactly, stillHolds } from './identity.js';
import { lookAfresh } from './items.js';
import { styles } from './styles.js';

/**
 * The model may have seen any read since an index was given out, so both the first and the latest must still hold.
 * @typedef {{index: number, first: Identity, latest: Identity, edition: number}} Binding
 * @type {WeakMap<Node, Binding>}
 */
const indexes = new WeakMap();
/** @type {Map<number, WeakRef<AnyNode>>} */
export const nodes = new Map();
export let nextIndex = 0;

/** @param {Binding} binding */
const isIntact = ({ first, latest }) => stillHolds(latest) && (first === latest || stillHolds(first));

// Noting what a node stands for costs almost as much as reading it. So in a long read, the later nodes are noted just
// after it, and not again until the page changes. One that changes before it has been noted loses its index.
const NOTED_AT_ONCE = 400;
const NOTING_DELAY_MS = 100;
let indexedInCall = 0, edition = 0;
/** @type {AnyNode[]} */
let unnoted = [];
/** @type {Set<Node>} */
const changedMeanwhile = new Set();
const editions = new MutationObserver(noteChanges);

/** @param {MutationRecord[]} records */
function noteChanges(records) {
  if (!records.length) return;
  edition++;
  if (unnoted.length) for (const { target } of records) changedMeanwhile.add(target);
  else editions.disconnect();
}

function noteTheRest() {
  noteChanges(editions.takeRecords());
  lookAfresh();
  const holdsChange = new Set();
  for (const target of changedMeanwhile) for (let at = target; at && !holdsChange.has(at); at = parentNodeOf(at)) holdsChange.add(at);
  for (const node of unnoted) {
    const binding = indexes.get(node);
    if (!binding || binding.first) continue;
    const identity = (binding.first = binding.latest = identityOf(node));
    let isSpoilt = holdsChange.has(node) || changedMeanwhile.has(parentNodeOf(node));
    for (let outer = identity.around; outer?.seen; outer = outer.outer) isSpoilt ||= holdsChange.has(outer.seen.node);
    if (isSpoilt) indexes.delete(node);
  }
  unnoted = [];
  changedMeanwhile.clear();
}

/**
 * A node that has come to stand for something else gets a new index, and its old one stays stale.
 * @param {AnyNode} node
 */
export function indexOf(node) {
  const binding = indexes.get(node), isLate = ++indexedInCall > NOTED_AT_ONCE && !styles.sawShadow; // No observer sees into a shadow root.
  if (indexedInCall === NOTED_AT_ONCE) editions.observe(document, { subtree: true, childList: true, attributes: true, characterData: true });
  if (binding && (!binding.first || (isLate && binding.edition === edition))) return binding.index;
  const latest = isLate && !binding ? null : identityOf(node), noted = { latest, edition: isLate ? edition : -1 };
  if (binding && (isExactly(binding.latest, latest) || isIntact(binding))) return Object.assign(binding, noted).index;
  if (!latest && unnoted.push(node) === 1) setTimeout(noteTheRest, NOTING_DELAY_MS);
  indexes.set(node, { index: nextIndex, first: latest, ...noted });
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
  indexedInCall = 0;
  noteChanges(editions.takeRecords());
  if (changedMeanwhile.size) noteTheRest();
  lookAfresh();
}

/**
 * The node, if it still is what the index was given for. This is synchronous, so a listener can ask as an event arrives.
 * @param {number} index
 */
export function nodeAt(index) {
  const node = nodes.get(index)?.deref();
  if (indexes.get(node)?.first === null) noteTheRest();
  const binding = indexes.get(node);
  lookAfresh();
  if (node?.isConnected && binding?.index === index && isIntact(binding)) return node;
  if (binding) binding.edition = -1; // A script can change a field's value unobserved.
  throw new StaleIndex(index);
}

/** @param {number} index */
export function elementAt(index) {
  const node = nodeAt(index);
  return typeOf(node) === Node.ELEMENT_NODE ? node : parentOf(node);
}
