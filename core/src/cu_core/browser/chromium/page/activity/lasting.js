// Whether an action has left the page other than it was. A page marks an item while it is dragged, and then unmarks it.
import { isInBackground } from './causes.js';

/** For each node that has changed, a test of whether it still differs, by what changed. @type {Map<Node, Map<string, () => boolean>>} */
const tests = new Map();

/** @param {Node} node @param {string} what @param {() => boolean} differs */
function noteFirst(node, what, differs) {
  const known = tests.get(node) ?? new Map();
  tests.set(node, known.has(what) ? known : known.set(what, differs));
}

const tracer = new MutationObserver(records => {
  if (isInBackground()) return;
  for (const { type, target, attributeName, oldValue, addedNodes, removedNodes, nextSibling } of records) {
    if (type === 'attributes') noteFirst(target, attributeName, () => target.isConnected && (/** @type {Element} */ (target).getAttribute(attributeName) ?? '') !== (oldValue ?? ''));
    if (type === 'characterData') noteFirst(target, '#text', () => target.isConnected && target.nodeValue !== oldValue);
    for (const node of removedNodes) noteFirst(node, '#place', () => node.parentNode !== target || node.nextSibling !== nextSibling);
    for (const node of addedNodes) noteFirst(node, '#place', () => node.isConnected);
  }
});

export const traceChanges = () => tracer.observe(document, { subtree: true, childList: true, attributeOldValue: true, characterDataOldValue: true });
export const hasLastingChange = () => [...tests.values()].some(known => [...known.values()].some(differs => differs()));

export function stopTracing() {
  tracer.disconnect();
  tests.clear();
}
