// The page's markup and text for locators, with secrets masked.
import { firstChildOf, nextOf, rootOf, tagOf, tidy } from './dom.js';
import { MASK, NOT_RENDERED, isSecret, isSecretEditor, nativeName } from './names.js';

/**
 * Whether a secret is in the element's markup. Some frameworks copy a password into the value attribute.
 * @param {AnyElement} element
 */
export const showsSecret = element => (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement
  ? element.defaultValue !== '' && isSecret(element) : isSecretEditor(element) && /\S/.test(element.textContent));

/** @param {AnyElement} element */
export const isInSecretEditor = element => Boolean(element.isContentEditable) && isSecretEditor(element.closest('[contenteditable]') ?? element);

/** @param {AnyElement} top @returns {AnyElement[]} */
const withDescendants = top => [top, ...Element.prototype.querySelectorAll.call(top, '*')];

/**
 * A copy in a document of its own, which loads and runs nothing, and each element's twin in the other.
 * The element itself stands for the copy if it holds no secret.
 * @param {AnyElement} element @returns {{copy: AnyElement, twinOf: (node: Node) => AnyElement | undefined}}
 */
export function maskedCopy(element) {
  const fields = [element, ...Element.prototype.querySelectorAll.call(element, 'input, textarea, [contenteditable]')];
  const hidden = isInSecretEditor(element) ? [element] : fields.filter(showsSecret);
  if (!hidden.length) return { copy: element, twinOf: node => /** @type {AnyElement} */ (node) };
  const inert = document.implementation.createHTMLDocument(), copy = inert.importNode(element, true);
  inert.documentElement.replaceWith(copy);
  const copies = withDescendants(copy);
  /** @type {Map<Node, AnyElement>} */
  const twins = new Map([[document, /** @type {never} */ (inert)]]);
  withDescendants(element).forEach((each, place) => twins.set(each, copies[place]).set(copies[place], each));
  for (const twin of hidden.map(each => twins.get(each))) {
    if (tagOf(twin) === 'input') twin.setAttribute('value', MASK);
    else twin.textContent = MASK;
  }
  return { copy, twinOf: node => twins.get(node) };
}

/** The text under each element, worked out once for each search. @type {Map<Node, string>} */
let textsUnder;
export function forgetTexts() {
  textsUnder = new Map();
}

/** A node's own children, and then those of its shadow root. @param {AnyNode | ShadowRoot} node @returns {AnyNode[]} */
export function writtenChildren(node) {
  const children = [], root = node instanceof Element && rootOf(node);
  for (let child = firstChildOf(node); child; child = nextOf(child)) children.push(child);
  return root ? [...children, ...writtenChildren(root)] : children;
}

/** @param {AnyElement} element @returns {string | null} Null if its text is that of its children. */
function textInPlaceOfChildren(element) {
  const tag = tagOf(element);
  if (NOT_RENDERED.has(tag) || tag === 'head') return '';
  if (tag === 'input') return element.type === 'file' ? '' : nativeName(element, tag);
  return isInSecretEditor(element) || (tag === 'textarea' && showsSecret(element)) ? MASK : null;
}

/** @param {AnyElement} element @returns {string} */
export function textUnder(element) {
  if (!textsUnder.has(element)) {
    textsUnder.set(element, textInPlaceOfChildren(element)
      ?? writtenChildren(element).map((/** @type {Node} */ child) => (child instanceof Element ? textUnder(child) : child instanceof Text ? child.data : '')).join(''));
  }
  return textsUnder.get(element);
}

/** The runs of text between an element's child elements. @param {AnyElement} element */
export function textRunsOf(element) {
  const whole = textInPlaceOfChildren(element);
  if (whole !== null) return [whole];
  return writtenChildren(element).map((/** @type {Node} */ child) => (child instanceof Text ? child.data : child instanceof Element ? '\0' : '')).join('').split('\0');
}

/** @param {TextPattern} wanted @param {boolean} [exact] @returns {(text: string) => boolean} */
export function textTest(wanted, exact) {
  /** @param {string} text */
  const plain = text => tidy(text.replace(/[\u200b\u00ad]/g, ''));
  if (typeof wanted !== 'string') {
    const pattern = new RegExp(wanted.source, wanted.flags.replace(/[gy]/g, ''));
    return text => pattern.test(text) || pattern.test(plain(text));
  }
  const needle = plain(wanted), lower = needle.toLowerCase();
  return exact ? text => plain(text) === needle : text => plain(text).toLowerCase().includes(lower);
}

/**
 * Whether the element is the smallest that holds some text.
 * @param {AnyElement} element @param {(text: string) => boolean} fits
 */
export function isSmallestWith(element, fits) {
  /** @param {AnyNode} each */
  const holds = each => each instanceof Element && textUnder(each) !== '' && fits(textUnder(each));
  return holds(element) && !writtenChildren(element).some(holds);
}
