// Binds each index to one node of one document.
// A thrown string is a message for the model, and a thrown number is a stale index.
const indexes = new WeakMap();
const nodes = new Map();
let nextIndex = 0;

function indexOf(node) {
  let index = indexes.get(node);
  if (index === undefined) {
    indexes.set(node, (index = nextIndex++));
    nodes.set(index, new WeakRef(node));
  }
  return index;
}

// A tab's frames share one count, which the service keeps. `heard` is where it saw this document stop: what
// lies beyond came from a call that was cut short, and may since have been given to another frame.
api.counting = (heard, next, name, ...args) => {
  for (let index = heard; index < nextIndex; index++) {
    indexes.delete(nodes.get(index)?.deref());
    nodes.delete(index);
  }
  nextIndex = next;
  return [api[name](...args), nextIndex];
};

function nodeAt(index) {
  const node = nodes.get(index)?.deref();
  if (!node?.isConnected) throw index;
  return node;
}

function elementAt(index) {
  const node = nodeAt(index);
  return typeOf(node) === Node.ELEMENT_NODE ? node : parentOf(node);
}
api.element = elementAt;
