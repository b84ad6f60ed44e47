// Tells what a person would take to be in front: a dialog over the page, or a menu that has opened.
import { boxOf, isWithin, matches, parentOf } from './dom.js';
import { findPoint, topElementAt } from './targets.js';
import { outwards } from './widgets.js';

const DIALOG = 'dialog[open], [role=dialog], [role=alertdialog]';
const POPUP = `${DIALOG}, [role=menu], [role=listbox], [role=tooltip], :popover-open`;
const MOST_OF_THE_SCREEN = 0.9;

/** A fixed layer over the whole screen, such as the shade behind a dialog. */
function veil() {
  const isWide = (/** @type {DOMRect} */ { width, height }) => width >= innerWidth * MOST_OF_THE_SCREEN && height >= innerHeight * MOST_OF_THE_SCREEN;
  const corners = [topElementAt(2, 2), topElementAt(innerWidth - 20, innerHeight - 2)];
  return corners.flatMap(corner => [...outwards(corner)]).find(each => /fixed|absolute/.test(getComputedStyle(each).position) && isWide(boxOf(each)));
}

/** Makes a test of whether an element, or one around it, passes. Rows share what is around them. @param {(element: AnyElement) => boolean} passes */
function inOrUnder(passes) {
  const known = new Map();
  /** @param {AnyElement | null} element @returns {boolean} */
  const test = element => Boolean(element) && (known.get(element) ?? known.set(element, passes(element) || test(parentOf(element))).get(element));
  return test;
}

/** Makes a test for being in a box of no height that clips it, or off the page's left or top. */
export function stowedNow() {
  const isClipped = inOrUnder(each => getComputedStyle(each).overflow === 'hidden' && Math.min(boxOf(each).width, boxOf(each).height) < 2 && !matches(each, 'html, body'));
  const isScrolledAway = inOrUnder(each => each.scrollTop > 0 || each.scrollLeft > 0);
  return (/** @type {AnyElement} */ element) => {
    const { right, bottom } = boxOf(element);
    return ((right < 0 || bottom < 0) && !isScrolledAway(element)) || (!matches(element, 'input') && isClipped(element));
  };
}

/** Whether it is in a popup that lies over something else, as a bar or a side menu does not. @param {AnyElement} element */
export function floats(element) {
  const popup = outwards(element).find(each => matches(each, POPUP));
  if (!popup || matches(popup, DIALOG)) return Boolean(popup) && popup.matches(':focus-within');
  const { left, top, width, height } = boxOf(popup), stack = document.elementsFromPoint(left + width / 2, top + Math.min(height / 2, 10));
  const layer = outwards(popup).take(4).find(each => /fixed|absolute/.test(getComputedStyle(each).position));
  return Boolean(layer) && layer.getBoundingClientRect().height < innerHeight && stack.some(each => isWithin(each, popup));
}

/**
 * Those that are in front, or all if none is. Being scrolled out of sight puts nothing behind.
 * @template {{node: AnyNode, element: AnyElement}} T
 * @param {T[]} all
 */
export function inFront(all) {
  if (all.length < 2) return all;
  const modal = [...document.querySelectorAll('dialog:modal')].at(-1), shade = !modal && veil();
  const isOnTop = (/** @type {T} */ { node, element }) => Boolean(findPoint(node, element).point);
  const shown = shade ? all.filter(isOnTop).map(each => each.element.closest(DIALOG)).filter(Boolean) : [];
  const isStowed = stowedNow(), isInPopup = inOrUnder(each => matches(each, POPUP));
  /** @type {((each: T) => boolean)[]} */
  const tests = [
    each => !isStowed(each.element),
    each => (modal ? isWithin(each.element, modal) : !shade || isWithin(each.element, shade) || shown.some(dialog => isWithin(each.element, dialog)) || isOnTop(each)),
    each => isInPopup(each.element) && floats(each.element),
  ];
  return tests.reduce((left, test) => {
    const passed = left.filter(test);
    return passed.length ? passed : left;
  }, all);
}
