// Finds what is on the screen of a large page without looking at the rest.
import { boxOf, firstElementOf, nextElementOf, nextOf, parentOf, previousOf, rootOf, typeOf } from './dom.js';
import { SLACK, possibleStrays } from './strays.js';

/** With more children than this, those on screen are found by halving. */
const MANY_CHILDREN = 64;
/** So many in a row must be off the screen, for the rest on that side to be taken as off it too. */
const OFF_IN_A_ROW = 16;
const childCountOf = Object.getOwnPropertyDescriptor(Element.prototype, 'childElementCount').get;
const childElementsOf = Object.getOwnPropertyDescriptor(Element.prototype, 'children').get;

/** Whether its children go down the page in their order. @param {AnyElement} element */
function flowsDown(element) {
  const { display, flexDirection, flexWrap, gridAutoFlow, columnCount, columnWidth, writingMode, transform, rotate, scale } = getComputedStyle(element);
  if (writingMode !== 'horizontal-tb' || columnCount !== 'auto' || columnWidth !== 'auto' || /^matrix\((?!1, 0, 0, 1,)|3d/.test(transform) || rotate !== 'none' || scale !== 'none') return false;
  if (display.endsWith('flex')) return `${flexDirection} ${flexWrap}` === 'row wrap' || `${flexDirection} ${flexWrap}` === 'column nowrap';
  return !display.endsWith('grid') || gridAutoFlow === 'row';
}

/**
 * Null where every element must be looked at.
 * @param {number} width @param {number} height
 */
export function screenful(width, height) {
  const strays = possibleStrays();
  if (!strays) return null;
  const isStray = new Set(strays);
  /** @param {DOMRect} box @param {number} slack */
  const meets = (box, slack) => box.bottom > -slack && box.top < height + slack && box.right > -slack && box.left < width + slack;
  /** For each element, its children that hold a stray which is on the screen or near it. @type {Map<AnyElement, Set<AnyElement>>} */
  const leadsTo = new Map();
  for (const stray of isStray) {
    const box = boxOf(stray);
    if (!((box.width || box.height || stray.checkVisibility()) && (meets(box, SLACK) || spillsOnto(stray, box)))) continue;
    for (let at = stray, parent; (parent = parentOf(at)) && !leadsTo.get(parent)?.has(at); at = parent) leadsTo.set(parent, (leadsTo.get(parent) ?? new Set()).add(at));
  }

  /** @param {AnyElement} element @param {DOMRect} box */
  function spillsOnto(element, box) {
    if (box.top >= height + SLACK) return false;
    return !element.clientHeight || box.top + element.scrollHeight > -SLACK;
  }

  /** @param {AnyElement} element @param {number} right @returns {boolean} */
  function reaches(element, right) {
    const box = boxOf(element);
    if ((box.bottom > 0 && box.top < height && box.right > 0 && box.left < right) || element instanceof HTMLSlotElement) return true;
    if (!spillsOnto(element, box) && !rootOf(element)) return [...leadsTo.get(element) ?? []].some(child => reaches(child, right));
    const near = childrenNear(element);
    if (near) return near.some(child => child && typeOf(child) === Node.ELEMENT_NODE && reaches(child, right));
    for (let child = rootOf(element)?.firstElementChild ?? firstElementOf(element); child; child = nextElementOf(child)) if (reaches(child, right)) return true;
    return false;
  }

  /**
   * Of an element with many children, those that may be on the screen, with null where some are passed over.
   * @param {AnyElement} element @returns {AnyNode[] | null}
   */
  function childrenNear(element) {
    const count = childCountOf.call(element);
    if (count <= MANY_CHILDREN || rootOf(element) || !flowsDown(element)) return null;
    /** @type {HTMLCollection} */
    const children = childElementsOf.call(element);
    /** @param {number} place */
    const boxAt = place => {
      const box = isStray.has(children[place]) ? null : boxOf(children[place]);
      return box && (box.width || box.height) ? box : null;
    };
    let low = 0;
    for (let high = count; low < high; ) {
      const middle = (low + high) >> 1;
      let place = middle;
      while (place < high && !boxAt(place)) place++;
      if (place < high && boxAt(place).top < 0) low = place + 1;
      else high = middle;
    }
    /** @param {number} place @param {number} step */
    const edgeFrom = (place, step) => {
      for (let off = 0; off < OFF_IN_A_ROW && place + step >= 0 && place + step < count; ) {
        const box = boxAt((place += step));
        if (box) off = box.bottom > -SLACK && box.top < height + SLACK ? 0 : off + 1;
      }
      return place;
    };
    const first = children[edgeFrom(Math.min(low, count - 1), -1)], last = children[edgeFrom(Math.max(low - 1, 0), 1)];
    /** @type {AnyNode[]} */
    const run = [];
    const start = previousOf(first) && typeOf(previousOf(first)) === Node.TEXT_NODE ? previousOf(first) : first;
    for (let node = /** @type {AnyNode} */ (start), end = nextElementOf(last); node && node !== end; node = nextOf(node)) run.push(node);
    // The first few may have a set height and far more in them, as a side bar's holder does.
    const others = [...new Set([children[0], children[1], children[2], ...leadsTo.get(element) ?? []])].filter(each => !run.includes(each))
      .sort((one, other) => (one.compareDocumentPosition(other) & Node.DOCUMENT_POSITION_FOLLOWING ? -1 : 1));
    const { before = [], after = [] } = Object.groupBy(others, each => (each.compareDocumentPosition(first) & Node.DOCUMENT_POSITION_FOLLOWING ? 'before' : 'after'));
    return [...before.flatMap(each => [each, null]), ...run, ...after.flatMap(each => [null, each])];
  }

  return { reaches, childrenNear };
}
