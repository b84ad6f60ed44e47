// The tree as it is rendered: these helpers follow shadow roots and slots, and stop at frames.

// A form's fields hide its members of the same name, so a field called "firstChild" would derail a walk.
// Members are therefore read through their prototypes.
/** @type {<Args extends unknown[], Result>(method: (...args: Args) => Result) => (node: Node, ...args: Args) => Result} */
const unbound = method => Function.prototype.call.bind(method);
/** @type {<T extends Node, Name extends keyof T>(type: {prototype: T}, name: Name) => (node: T) => T[Name] extends ChildNode ? AnyNode : T[Name]} */
const getter = (type, name) => unbound(Object.getOwnPropertyDescriptor(type.prototype, name).get);
export const firstChildOf = getter(Node, 'firstChild'), nextOf = getter(Node, 'nextSibling'), typeOf = getter(Node, 'nodeType');
export const firstElementOf = getter(Element, 'firstElementChild'), nextElementOf = getter(Element, 'nextElementSibling');
export const lastElementOf = getter(Element, 'lastElementChild');
export const previousOf = getter(Node, 'previousSibling'), previousElementOf = getter(Element, 'previousElementSibling');
export const tagOf = getter(Element, 'localName'), openRootOf = getter(Element, 'shadowRoot'), parentNodeOf = getter(Node, 'parentNode');
export const attributeOf = unbound(Element.prototype.getAttribute), hasAttributes = unbound(Element.prototype.hasAttributes);
export const boxOf = unbound(Element.prototype.getBoundingClientRect), matches = unbound(Element.prototype.matches);

/** @param {string} text */
export const tidy = text => text.replace(/\s\s+|[^\S ]/g, ' ').trim();
/** @param {string} text */
export const oneLine = text => text.replace(/\r\n|[\n\r\u0085\u2028\u2029]/g, '\\n');

// No script can see closed shadow roots, event listeners or frame ids. The service finds them through the
// debugger and hands them over.
/** @type {WeakMap<Node, ShadowRoot>} */
const closedRoots = new WeakMap();
/** @type {WeakSet<Element>} */
export const listening = new WeakSet();
/** Those that listen for the wheel. @type {WeakSet<Element>} */
export const wheeled = new WeakSet();
/** @type {WeakMap<Element, string>} */
export const frameIds = new WeakMap();
/** @type {Map<string, AnyElement>} */
export const frameElements = new Map();
let hasClosedRoots = false;
/** @param {ShadowRoot[]} roots */
export function addClosedRoots(...roots) {
  for (const root of roots) closedRoots.set(root.host, root);
  hasClosedRoots = true;
}
/** @param {Element[]} elements */
export const addListening = (...elements) => elements.forEach(element => listening.add(element));
/** @param {Element[]} elements */
export const addWheeled = (...elements) => elements.forEach(element => wheeled.add(element));
/** @param {string} id @param {AnyElement} element */
export function addFrame(id, element) {
  frameIds.set(element, id);
  frameElements.set(id, element);
}

/** @param {AnyElement} element */
export const rootOf = element => openRootOf(element) ?? (hasClosedRoots ? closedRoots.get(element) : undefined);

/** @param {AnyNode} node */
function slotOf(node) {
  const closed = hasClosedRoots && closedRoots.get(parentNodeOf(node));
  if (closed) return [...closed.querySelectorAll('slot')].find(slot => slot.assignedNodes().includes(node));
  return node.assignedSlot instanceof HTMLSlotElement ? node.assignedSlot : null;
}

/** @param {AnyNode} node @returns {AnyElement} */
export function parentOf(node) {
  const parent = slotOf(node) ?? parentNodeOf(node);
  return parent instanceof ShadowRoot ? parent.host : parent instanceof Element ? parent : null;
}

/** @param {AnyNode} node @param {AnyElement} ancestor */
export function isWithin(node, ancestor) {
  while (node && node !== ancestor) node = parentOf(node);
  return node === ancestor;
}

/** @param {AnyElement} element @returns {AnyNode[]} */
export function childrenOf(element) {
  const children = tagOf(element) === 'slot' ? /** @type {AnyNode[]} */ (element.assignedNodes()) : [];
  if (!children.length) for (let child = firstChildOf(rootOf(element) ?? element); child; child = nextOf(child)) children.push(child);
  return children;
}

/**
 * Every element under `scope` in document order, those in shadow roots too.
 * @param {ParentNode} scope @param {AnyElement[]} found
 */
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

/** Every element that is drawn inside one, which includes what its slots show. @param {AnyElement} element @returns {AnyElement[]} */
export const drawnIn = element => childrenOf(element).filter(child => typeOf(child) === Node.ELEMENT_NODE).flatMap(child => [child, ...drawnIn(child)]);

/** @returns {AnyElement} */
export function focusedElement() {
  let element = document.activeElement;
  while (element && rootOf(element)?.activeElement) element = rootOf(element).activeElement;
  return element;
}

/** @param {AnyElement} element @returns {boolean} */
export function isVisible(element) {
  const style = getComputedStyle(element);
  if (style.display === 'contents') return childrenOf(element).some((/** @type {Element | CharacterData} */ child) => child instanceof Element ? isVisible(child) : /\S/.test(child.data));
  const box = boxOf(element);
  return box.width > 0 && box.height > 0 && Element.prototype.checkVisibility.call(element, { visibilityProperty: true });
}

// Suspects are elements that may hide a closed shadow root. The service asks the debugger about each, which is
// slow, so an element is offered again only once its size has changed.
export const HOSTS = new Set('article aside blockquote div footer h1 h2 h3 h4 h5 h6 header main nav p section span'.split(' '));
/** @type {WeakMap<Element, number>} */
const offered = new WeakMap();
/** @type {Element[]} */
export const suspects = [];
/** @param {AnyElement} element */
export function suspect(element) {
  const { width, height } = boxOf(element), size = width * 1e5 + height;
  if (offered.get(element) === size) return;
  offered.set(element, size);
  suspects.push(element);
}
export const takeSuspects = () => suspects.splice(0);

export const pageTitle = () => document.title.slice(0, 300).toWellFormed();
export function measureViewport() {
  const { scrollWidth, scrollHeight } = document.scrollingElement ?? document.documentElement;
  return [visualViewport.pageLeft, visualViewport.pageTop, innerWidth, innerHeight, devicePixelRatio, scrollWidth, scrollHeight];
}
export const isPdf = () => document.contentType === 'application/pdf';
