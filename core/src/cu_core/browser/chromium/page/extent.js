// How much of the page is on the screen, and how much of a list is in the page at all.
import { attributeOf, boxOf, descendantsOf, firstChildOf, firstElementOf, nextElementOf, nextOf, parentOf, rootOf, tagOf, typeOf } from './dom.js';
import { words } from './names.js';

/** In pixels. A lower box that clips its content is a header or a label. */
export const SMALLEST_LIST = 40;
const MAX_MEASURED = 5000;
const BLANK_SCREENS = 1.5;
const SHORT_TEXT = 500;
const DRAWN_WITHOUT_TEXT = words('img svg canvas video iframe embed object input textarea select');

/**
 * Whether any of an element is in the viewport. Fixed and overflowing descendants can be although it is not.
 * @param {AnyElement} element @param {number} width @param {number} height
 */
export function reachesScreen(element, width, height) {
  const box = boxOf(element);
  if ((box.bottom > 0 && box.top < height && box.right > 0 && box.left < width) || element instanceof HTMLSlotElement) return true;
  const root = rootOf(element);
  for (let child = root ? root.firstElementChild : firstElementOf(element); child; child = nextElementOf(child)) {
    if (reachesScreen(child, width, height)) return true;
  }
  return false;
}

/** @param {AnyElement} element */
export function scrollPosition(element) {
  /** @param {number} before @param {number} size @param {number} total @param {string} first @param {string} second */
  const say = (before, size, total, first, second) => {
    const screens = (/** @type {number} */ pixels) => Math.ceil((pixels / Math.max(size, 1)) * 10) / 10, after = total - size - before;
    return before >= 1 || after >= 2 ? `${screens(before)} screens ${first}, ${screens(after < 2 ? 0 : after)} ${second}` : '';
  };
  return [
    say(Math.abs(element.scrollTop), element.clientHeight, element.scrollHeight, 'above', 'below'),
    say(Math.abs(element.scrollLeft), element.clientWidth, element.scrollWidth, 'left', 'right'),
  ].filter(Boolean).join('; ');
}

/**
 * The start and the end of the part of a text that is level with the screen.
 * @param {AnyNode} node @param {number} height
 */
export function partOnScreen(node, height) {
  const range = new Range(), { data } = node;
  /** @param {number} start @param {number} end */
  const boxBetween = (start, end) => (range.setStart(node, start), range.setEnd(node, end), range.getBoundingClientRect());
  const box = boxBetween(0, data.length);
  if (box.bottom <= 0 || box.top >= height) return [0, 0];
  if (data.length <= SHORT_TEXT || (box.top >= 0 && box.bottom <= height)) return [0, data.length];
  /** @param {(box: DOMRect) => boolean} isPast */
  const firstThat = isPast => {
    const letter = /\S/g;
    let low = 0;
    for (let high = data.length; low < high; ) {
      const middle = (letter.lastIndex = (low + high) >> 1), at = letter.exec(data)?.index; // Collapsed spaces have no box.
      if (at === undefined || isPast(boxBetween(at, at + 1))) high = middle;
      else low = middle + 1;
    }
    return low;
  };
  return [firstThat(each => each.bottom > 0), firstThat(each => each.top >= height)];
}

/** @param {AnyElement} element */
export function hasOwnText(element) {
  for (let child = firstChildOf(element); child; child = nextOf(child)) if (typeOf(child) === Node.TEXT_NODE && /\S/.test(child.data)) return true;
  return false;
}

/**
 * Whether a scrolling area keeps screens of room with nothing in it, as a list does for rows that it has not drawn.
 * @param {AnyElement} area
 */
export function hasRoomForMore(area) {
  const blank = Math.max(area.clientHeight, 100) * BLANK_SCREENS;
  if (area.scrollHeight < blank || area.getElementsByTagName('*').length > MAX_MEASURED) return false;
  const boxes = descendantsOf(area).filter(each => DRAWN_WITHOUT_TEXT.has(tagOf(each)) || hasOwnText(each)).map(each => boxOf(each)).filter(box => box.height);
  const start = (area === document.scrollingElement ? 0 : boxOf(area).top) - area.scrollTop;
  let reached = start;
  for (const box of boxes.sort((one, other) => one.top - other.top)) {
    if (box.top - reached > blank) return true;
    reached = Math.max(reached, box.bottom);
  }
  return start + area.scrollHeight - reached > blank;
}

/**
 * Words for a table that declares more rows than it holds, or ''. A table may keep one row in several parts.
 * @param {AnyElement} table
 */
export function rowsHeld(table) {
  const declared = Number(attributeOf(table, 'aria-rowcount'));
  if (!declared) return '';
  const held = new Set(Array.from(table.querySelectorAll('tr, [role=row]'), row => row.ariaRowIndex ?? row)).size;
  return declared < 0 ? `${held} rows of more` : held < declared ? `${held} of ${declared} rows` : '';
}

/** Whether an item declares more siblings than it has. @param {AnyElement} item */
export function lacksSiblings(item) {
  const declared = Number(attributeOf(item, 'aria-setsize'));
  if (!declared) return false;
  const list = item.closest('[role=listbox], [role=tree], [role=list], [role=feed], [role=menu], ul, ol') ?? parentOf(item);
  return declared < 0 || (declared > list.childElementCount && declared > list.querySelectorAll('[aria-setsize]').length);
}
