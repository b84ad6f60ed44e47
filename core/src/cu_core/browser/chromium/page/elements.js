// What a locator does to an element without the mouse or the keys.
import { isLooselyOn, pointIn, revealPosition } from './aims.js';
import { isDisabled } from './controls.js';
import { attributeOf, focusedElement, frameElements } from './dom.js';
import { Refusal } from './errors.js';
import { takesText, usable } from './fields.js';
import { elementAt } from './indexes.js';
import { describeCover, reaches, revealAt, topElementAt } from './targets.js';
import { isControl } from './widgets.js';

/** @param {number} index @param {'focus' | 'blur' | 'select'} how */
export function moveFocus(index, how) {
  const element = how === 'select' ? usable(index) : elementAt(index);
  if (how === 'blur') return element.blur();
  element.focus();
  if (how === 'select' && element.select) element.select();
  else if (how === 'select') getSelection().selectAllChildren(element);
}

export function isFieldFocused() {
  const focused = focusedElement();
  return Boolean(focused) && takesText(focused);
}

export const isControlFocused = () => Boolean(focusedElement()) && isControl(focusedElement());

/**
 * A point of an element, whatever lies over it. Gives the point, and words for why a press there would not work the element.
 * @param {number} index @param {Position} position
 */
export function forcedPoint(index, position) {
  const element = elementAt(index), hitAt = () => pointIn(element, position) && topElementAt(...pointIn(element, position));
  const isClear = () => hitAt() && (reaches(hitAt(), element) || isLooselyOn(hitAt(), element));
  if (!isClear()) {
    revealAt(index);
    revealPosition(element, position);
  }
  if (!hitAt()) throw new Refusal(`element ${index} is not visible`);
  return [...pointIn(element, position), isClear() ? (isDisabled(element) ? 'it is disabled' : '') : `${describeCover(hitAt())} lies over it`];
}

/** @param {GivenFile[]} files @param {AnyElement} field */
export function giveFiles(files, field) {
  const given = new DataTransfer();
  for (const { name, mimeType, data } of files) given.items.add(new File([Uint8Array.from(atob(data), each => each.charCodeAt(0))], name, { type: mimeType }));
  field.files = given.files;
  for (const type of ['input', 'change']) field.dispatchEvent(new Event(type, { bubbles: true, composed: type === 'input' }));
}

/** As this document names it. The frame's own `window.name` is its site's to set. @param {string} id */
export const frameName = id => (frameElements.has(id) ? attributeOf(frameElements.get(id), 'name') ?? attributeOf(frameElements.get(id), 'id') ?? '' : '');
