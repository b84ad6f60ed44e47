// Judges each press as it arrives, before the page hears of it, and stops one that is not on its target. See receipts.py.
import { isDisabled } from './controls.js';
import { boxOf, descendantsOf, focusedElement, isWithin, parentOf, rootOf, tagOf, tidy } from './dom.js';
import { Missed, Refusal, StaleIndex } from './errors.js';
import { focusOn } from './fields.js';
import { elementAt, nodeAt } from './indexes.js';
import { describeCover, findPoint, reaches, topElementAt } from './targets.js';
import { dropDownOf, isControl, openPicker, outwards, widgetOver } from './widgets.js';

const LAPSES_MS = 40000; // In case the service is killed in mid-action.
const PRESS_EVENTS = new Set('pointerdown mousedown pointerup mouseup click auxclick dblclick contextmenu'.split(' '));
const KEY_EVENTS = new Set('keydown keypress beforeinput textInput keyup'.split(' '));
const MODIFIER_KEYS = /^(Shift|Control|Alt|Meta)$/;

/** @param {Event} event */
export function halt(event) {
  event.preventDefault();
  event.stopImmediatePropagation();
}

/** @param {(event: Event) => void} judge */
export function judgeWith(judge) {
  const lapses = performance.now() + LAPSES_MS;
  cuEarly.judgeWith(event => (performance.now() < lapses ? judge(event) : stopJudging()));
}

export function stopJudging() {
  cuEarly.judgeWith(null);
  reactions.disconnect();
}

/** A receipt is sent at once, since the event may take the page away. @param {number} token @param {string} word */
const sign = (token, word) => cuReceipt(`${token} ${word}`);

/** @param {MouseEvent} event @returns {AnyElement} */
function elementHit(event) {
  const outer = /** @type {AnyElement} */ (event.composedPath().find(each => each instanceof Element));
  return outer && rootOf(outer) && !outer.shadowRoot ? topElementAt(event.clientX, event.clientY) : outer;
}

/**
 * @typedef {object} Press
 * @property {AnyElement | null} target Null for a point with no control at it.
 * @property {number | null} index
 * @property {Point} point
 * @property {Node} [copy] The target as it was when it was pressed.
 * @property {string} [words]
 * @property {Event} [event] The latest.
 * @property {number} count
 * @property {Error} [problem] Why events were stopped.
 * @property {boolean} [hadEffect] The page's handler of a press or a release changed something.
 * @property {boolean} [wasAnswered] That handler took the target away.
 * @property {boolean} [wasClicked]
 * @property {boolean} [mayHearRelease]
 * @property {() => boolean} [didWidgetAnswer]
 */
/** @type {Press} */
let press = null;

// An observer is told right after the listener that made the change, while the event is still being dispatched.
const reactions = new MutationObserver(() => {
  if (!press.event?.eventPhase || press.problem) return;
  press.hadEffect = true;
  press.wasAnswered ||= problemAt(topElementAt(...press.point)) !== null;
});

const pressedThing = () => (press.index === null ? 'that place' : `element ${press.index}`);
/** @param {AnyElement} hit */
const controlAround = hit => outwards(hit).find(isControl) ?? null;

/** @param {AnyElement} hit @returns {Error | null} */
function problemAt(hit) {
  const { index, target } = press;
  try {
    if (index !== null) nodeAt(index);
  } catch (error) {
    return error;
  }
  if (target && isDisabled(target) && index !== null) return new Refusal(`${pressedThing()} became disabled before the click`);
  const control = hit && controlAround(hit);
  if (hit && (index === null ? control === target || control?.isEqualNode(target) : reaches(hit, target))) return null;
  return new Missed(hit ? `${pressedThing()} is covered by ${describeCover(hit)} once the mouse is there` : `${pressedThing()} has moved away`);
}

/** The first click of two may swap its target for an editor or a copy, but must not bring up another control. @param {AnyElement} hit */
function isFairSuccessor(hit) {
  const control = hit && controlAround(hit);
  if (!control || control.matches(':read-write')) return true;
  return control !== press.target && !press.target?.isConnected && wordsAround(control) === press.words;
}

/** What a control and its row say. @param {AnyElement} control */
function wordsAround(control) {
  const own = tidy(control.textContent), row = outwards(control).take(4).find(each => each !== document.body && tidy(each.textContent) !== own);
  return `${own} ${tidy(row?.textContent ?? '')}`;
}

/** @param {AnyElement} hit */
function noteFirstPress(hit) {
  const { target } = press, widget = target && !isWithin(hit, target) && widgetOver(hit, target);
  press.words = target && wordsAround(target);
  press.copy = target && target.getElementsByTagName('*').length < 20 ? document.implementation.createHTMLDocument().importNode(target, true) : undefined;
  for (const root of new Set([document, (target ?? hit).getRootNode()])) reactions.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
  if (!widget) return;
  const state = () => `${Reflect.get(target, 'checked')} ${target.ariaChecked} ${target.ariaExpanded}`, before = state();
  press.didWidgetAnswer = () => !target.isConnected || isWithin(focusedElement(), widget) || state() !== before;
}

/** @param {number} token @param {MouseEvent} event */
function judgePress(token, event) {
  if (event.type === 'pointerdown' && !press.problem) {
    const hit = elementHit(event), problem = problemAt(hit);
    press.mayHearRelease = false;
    if (!press.count && !problem) noteFirstPress(hit);
    if (problem && !(press.count && isFairSuccessor(hit))) press.problem = problem;
    else if (!press.count++) sign(token, 'pressed');
  }
  if (event.type === 'pointerup' && press.count === 1 && press.target && !press.problem && !press.wasAnswered) {
    press.point = [event.clientX, event.clientY];
    const hit = topElementAt(...press.point);
    press.problem = problemAt(hit) ?? undefined;
    press.mayHearRelease = !(hit && controlAround(hit)); // The page is not left thinking that the button is down.
  }
  if (press.problem) return press.mayHearRelease && event.type.endsWith('up') ? undefined : halt(event);
  press.event = event;
  if (event.type === 'click' && !press.wasClicked) {
    press.wasClicked = true;
    if (!press.didWidgetAnswer) sign(token, 'clicked');
  }
}

/** @param {number} token @param {number | null} index @param {Point} point */
export function expectPress(token, index, point) {
  const hit = topElementAt(...point), picker = index === null && openPicker();
  if (picker && hit !== picker) {
    throw new Refusal("Chrome's own list is open over the page, and a click at a point would press what lies beneath it. Use setValue on its field, or press Escape.");
  }
  const element = index === null ? controlAround(hit) : elementAt(index);
  press = { index, point, count: 0, target: element && (dropDownOf(element) ?? element) };
  judgeWith(event => PRESS_EVENTS.has(event.type) && judgePress(token, /** @type {MouseEvent} */ (event)));
}

/** The mouse, or a key's release, is to reach this document, whatever it finds there. @param {number} token */
export function expectMove(token) {
  judgeWith(({ type }) => {
    if (type === 'pointermove') sign(token, 'moved');
    if (type === 'drop') sign(token, 'dropped');
    if (type === 'pointerdown' || type === 'mousedown') sign(token, 'pressed');
    if (type === 'pointerup' || type === 'keyup') sign(token, 'released');
  });
}

/** A lasting listener would slow all scrolling. @param {number} token */
export const expectWheel = token => addEventListener('wheel', () => sign(token, 'moved'), { capture: true, passive: true, once: true });

/** A document around the target's frame, where no press belongs. */
export const expectNoPress = () => judgeWith(event => PRESS_EVENTS.has(event.type) && halt(event));

/**
 * Throws if the press was stopped. Otherwise gives how far the target has moved since, as it does when the field
 * that lost the focus shows an error above it.
 */
export function afterPress() {
  const { problem, target, index, point } = press;
  if (problem) throw problem;
  if (!press.count || !target?.isConnected || !(problemAt(topElementAt(...point)) instanceof Missed)) return [0, 0];
  const moved = findPoint(index === null ? target : nodeAt(index), target).point;
  if (!moved) return [0, 0];
  press.wasAnswered = false;
  return [moved[0] - point[0], moved[1] - point[1]];
}

/** Throws unless the page took the presses as that many clicks. @param {number} count */
export function checkClick(count) {
  const { problem, target, copy, wasAnswered, wasClicked } = press;
  if (problem && wasClicked) throw new Refusal(`${pressedThing()} took one click of ${count}, and then something else was there. Read the page again.`);
  if (problem instanceof StaleIndex || (problem instanceof Missed && !press.hadEffect)) throw problem;
  if (!problem && (wasClicked || !target || tagOf(target) === 'select' || openPicker())) return;
  const now = topElementAt(...press.point), wasRedrawn = !target.isConnected && outwards(now).some(each => each.isEqualNode(copy ?? null));
  if (wasAnswered && !wasRedrawn && !problem) return;
  throw new Refusal(`${pressedThing()} was pressed, but the page ${wasRedrawn ? 'drew it again' : 'changed it'} before the release, so it got no click. Read the page again.`);
}

export function checkWidget() {
  if (press.didWidgetAnswer?.() === false) throw new Refusal(`${pressedThing()} is covered by ${describeCover(topElementAt(...press.point) ?? press.target)}, which took the click and did nothing`);
}

/**
 * Gives what `focusOn` does. A key for a named element goes there or nowhere.
 * @param {number} token @param {number | null} index
 */
export function expectKey(token, index) {
  const frameId = focusOn(index, false), field = focusedElement();
  let isStrict = index !== null, isStopped = false;
  if (openPicker()) sign(token, 'pressed');
  judgeWith(event => {
    if (event instanceof KeyboardEvent && event.type === 'keydown') {
      if (isStrict && !isStopped && focusedElement() !== field) {
        isStopped = true;
        sign(token, 'stopped');
      } else if (!isStopped) {
        sign(token, 'pressed');
        isStrict &&= MODIFIER_KEYS.test(event.key);
      }
    }
    if (isStopped && KEY_EVENTS.has(event.type)) halt(event);
  });
  return frameId;
}

/** What a drag can change with no trace in the document's own tree. */
const pageContents = () => descendantsOf(document).map(each => `${each.scrollTop || ''}/${each.scrollLeft || ''}/${each.value ?? ''}${rootOf(each)?.innerHTML ?? ''}`).filter(each => each !== '//').join();

/**
 * Follows a drag from its press on. Gives nothing, but `dragOutcome` then does.
 * @param {number} token @param {number | null} index @param {Point} point
 */
export function expectDrag(token, index, point) {
  expectPress(token, index, point);
  const item = press.target ?? topElementAt(...point), place = () => [parentOf(item), item.previousElementSibling], before = place();
  const { x, y } = boxOf(item), contents = pageContents();
  drag = {
    isDrawn: outwards(topElementAt(...point)).some(each => /^(canvas|video|embed)$/.test(tagOf(each))),
    differs: () => pageContents() !== contents,
    hasMoved: () => place().some((each, at) => each !== before[at]) || Math.hypot(boxOf(item).x - x, boxOf(item).y - y) > 1,
  };
  judgeWith(event => {
    if (event.type === 'drop') sign(token, 'dropped');
    // A drag that is given up ends where it began.
    if (event.type === 'click' && event instanceof MouseEvent && Math.hypot(event.clientX - point[0], event.clientY - point[1]) < 2) halt(event);
    if (PRESS_EVENTS.has(event.type) && (!press.count || press.problem)) judgePress(token, /** @type {MouseEvent} */ (event));
  });
}
/** @type {{isDrawn: boolean, differs: () => boolean, hasMoved: () => boolean}} */
let drag = null;

/** What shows that the page took the drag: a picture cannot tell. */
export const dragOutcome = () => ({ isDrawn: drag.isDrawn, differs: drag.differs(), hasMoved: drag.hasMoved() || (press.index !== null && problemAt(press.target) instanceof StaleIndex), hasSelected: String(getSelection()) !== '' });
