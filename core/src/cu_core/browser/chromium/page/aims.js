// Where in an element a locator points: at its middle, or at a `position`. targets.js follows this while it is set.
import { boxOf, isWithin } from './dom.js';
import { elementAt } from './indexes.js';

/**
 * With `isLoose`, a press may land on a control inside the element, or on the button or link around it.
 * @type {{element: AnyElement, position: Position, isLoose: boolean} | null}
 */
let aim = null;
/** @param {number} index @param {Position} position */
export function takeAim(index, position) {
  aim = { element: elementAt(index), position, isLoose: position !== 'center' };
}
export function dropAim() {
  aim = null;
}
/** @param {AnyElement} target */
export const aimFor = target => (aim?.element === target ? aim : null);

/** @param {AnyElement} hit @param {AnyElement} target */
export const isLooselyOn = (hit, target) => isWithin(hit, Element.prototype.closest.call(target, 'button, a, [role=button], [role=link]') ?? target);

/** A position counts from inside the border. @param {AnyElement} element @param {Position} position @returns {Point | undefined} */
export function pointIn(element, position) {
  if (position !== 'center') {
    const { left, top } = boxOf(element), style = getComputedStyle(element);
    return [left + parseFloat(style.borderLeftWidth) + position.x, top + parseFloat(style.borderTopWidth) + position.y];
  }
  for (const box of Element.prototype.getClientRects.call(element)) {
    const left = Math.max(box.left, 0), right = Math.min(box.right, innerWidth), top = Math.max(box.top, 0), bottom = Math.min(box.bottom, innerHeight);
    if ((right - left) * (bottom - top) >= 1 && left < right) return [(left + right) / 2, (top + bottom) / 2];
  }
  return undefined;
}

/** An element may be larger than the viewport. @param {AnyElement} element @param {Position} position */
export function revealPosition(element, position) {
  const [x, y] = pointIn(element, position) ?? [0, 0];
  scrollBy({ left: x < 0 || x >= innerWidth ? x - innerWidth / 2 : 0, top: y < 0 || y >= innerHeight ? y - innerHeight / 2 : 0, behavior: 'instant' });
}
