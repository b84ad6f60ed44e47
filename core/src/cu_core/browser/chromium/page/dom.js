// The tree as it is rendered: through shadow roots and slots, and up to each frame.

// A form's fields shadow its members by name, so a field called "firstChild" would derail a walk.
const unbound = method => Function.prototype.call.bind(method);
const getter = (type, name) => unbound(Object.getOwnPropertyDescriptor(type.prototype, name).get);
export const firstChildOf = getter(Node, 'firstChild'), nextOf = getter(Node, 'nextSibling'), typeOf = getter(Node, 'nodeType');
export const firstElementOf = getter(Element, 'firstElementChild'), nextElementOf = getter(Element, 'nextElementSibling');
export const tagOf = getter(Element, 'localName'), openRootOf = getter(Element, 'shadowRoot'), parentNodeOf = getter(Node, 'parentNode');
export const attributeOf = unbound(Element.prototype.getAttribute), hasAttributes = unbound(Element.prototype.hasAttributes);
export const boxOf = unbound(Element.prototype.getBoundingClientRect), matches = unbound(Element.prototype.matches);

export const tidy = text => text.replace(/\s\s+|[^\S ]/g, ' ').trim();
export const oneLine = text => text.replace(/\r\n|[\n\r\u0085\u2028\u2029]/g, '\\n');

// What no script can find, the service finds through the debugger and hands over.
export const closedRoots = new WeakMap(), listening = new WeakSet(), frameIds = new WeakMap(), frameElements = new Map();
let hasClosedRoots = false;
export function addClosedRoots(...roots) {
  for (const root of roots) closedRoots.set(root.host, root);
  hasClosedRoots = true;
}
export const addListening = (...elements) => elements.forEach(element => listening.add(element));
export function addFrame(id, element) {
  frameIds.set(element, id);
  frameElements.set(id, element);
}

export const rootOf = element => openRootOf(element) ?? (hasClosedRoots ? closedRoots.get(element) : undefined);

function slotOf(node) {
  const closed = hasClosedRoots && closedRoots.get(parentNodeOf(node));
  if (closed) return [...closed.querySelectorAll('slot')].find(slot => slot.assignedNodes().includes(node));
  return node.assignedSlot instanceof HTMLSlotElement ? node.assignedSlot : null;
}

export function parentOf(node) {
  const parent = slotOf(node) ?? parentNodeOf(node);
  return parent instanceof ShadowRoot ? parent.host : parent instanceof Element ? parent : null;
}

export function isWithin(node, ancestor) {
  while (node && node !== ancestor) node = parentOf(node);
  return node === ancestor;
}

export function childrenOf(element) {
  const children = tagOf(element) === 'slot' ? element.assignedNodes() : [];
  if (!children.length) for (let child = firstChildOf(rootOf(element) ?? element); child; child = nextOf(child)) children.push(child);
  return children;
}

// Every element under `scope` in document order, those in shadow roots too.
export function descendantsOf(scope, found = []) {
  const root = scope instanceof Element && rootOf(scope);
  if (root) descendantsOf(root, found);
  for (let child = firstChildOf(scope); child; child = nextOf(child)) {
    if (typeOf(child) !== Node.ELEMENT_NODE) continue;
    found.push(child);
    descendantsOf(child, found);
  }
  return found;
}

export function focusedElement() {
  let element = document.activeElement;
  while (element && rootOf(element)?.activeElement) element = rootOf(element).activeElement;
  return element;
}

export function isVisible(element) {
  const style = getComputedStyle(element);
  if (style.display === 'contents') return childrenOf(element).some(child => child instanceof Element ? isVisible(child) : /\S/.test(child.data));
  const box = boxOf(element);
  return box.width > 0 && box.height > 0 && Element.prototype.checkVisibility.call(element, { visibilityProperty: true });
}

// Elements that may hide a closed root. Asking costs, so each is offered again only once its size has changed.
export const HOSTS = new Set('article aside blockquote div footer h1 h2 h3 h4 h5 h6 header main nav p section span'.split(' '));
const offered = new WeakMap();
export let suspects = [];
export function suspect(element) {
  const { width, height } = boxOf(element), size = width * 1e5 + height;
  if (offered.get(element) === size) return;
  offered.set(element, size);
  suspects.push(element);
}
export const takeSuspects = () => suspects.splice(0);

export const pageTitle = () => document.title.slice(0, 300).toWellFormed();
export function viewport() {
  const { scrollWidth, scrollHeight } = document.scrollingElement ?? document.documentElement;
  return [visualViewport.pageLeft, visualViewport.pageTop, innerWidth, innerHeight, devicePixelRatio, scrollWidth, scrollHeight];
}
