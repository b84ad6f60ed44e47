// Runs in each document before the page's own scripts, so these listeners are the first to get an event.

// While cu sends input to a tab, a frame that is not approved is closed to it. Such a frame can slide under the mouse
// or take the focus after cu's last check, so only a listener in the frame itself can be sure.
const NEW_FRAME_MS = 500; // A new frame is closed until cu has had time to decide.
const CLOSED_MS = 30000; // In case cu never opens it again.
const DELIBERATE = new Set('pointerdown mousedown wheel keydown beforeinput drop'.split(' '));
const INPUT = [...DELIBERATE, ...`pointerup pointermove pointerrawupdate pointerover pointerenter mouseup mousemove mouseover
  mouseenter click auxclick dblclick contextmenu keypress keyup textInput dragenter dragover`.split(/\s+/)];
let closedUntil = window === top ? 0 : performance.now() + NEW_FRAME_MS, hasStoppedInput = false;

/** @param {Event} event */
function stopIfClosed(event) {
  if (!event.isTrusted || performance.now() > closedUntil) return;
  hasStoppedInput ||= DELIBERATE.has(event.type);
  event.stopImmediatePropagation();
  if (event.type !== 'wheel') event.preventDefault();
}

// What has been changed and not submitted: see edits.js.
const CUSTOM_FIELDS = ['checkbox', 'radio', 'switch', 'option', 'slider', 'menuitemcheckbox', 'menuitemradio'].map(role => `[role=${role}]`).join();
const SENDING_MS = 5000;
const CHOOSING_KEYS = /^( |Enter|Arrow|Page|Home|End)/;
/** Fields that were changed by hand. @type {Set<Element>} */
const edited = new Set();
/** What each input held at first. A click may make the page fill it, as a date picker does. @type {WeakMap<Element, string>} */
const earlier = new WeakMap();

/** @param {Event} event */
function noteEdit(event) {
  const [target] = event.composedPath();
  // A page's own scripts send `input` too. cu does as well, for what it sets directly, but always at the focused field.
  if (!(target instanceof Element && (event.isTrusted || target.matches(':focus')))) return;
  const isText = target instanceof HTMLInputElement || target instanceof HTMLTextAreaElement;
  // Frameworks keep a field's default in step with its value, so what it held at first is noted here.
  if (isText && !earlier.has(target)) earlier.set(target, target.defaultValue);
  if (isText && !target.value && !earlier.get(target)) edited.delete(target);
  else edited.add(target);
}

/** @param {Event} event */
function noteGesture(event) {
  if (!event.isTrusted || (event instanceof KeyboardEvent && !CHOOSING_KEYS.test(event.key))) return;
  const [target] = event.composedPath();
  const custom = target instanceof Element && target.closest(CUSTOM_FIELDS);
  if (custom) edited.add(custom);
  for (const input of document.getElementsByTagName('input')) if (!earlier.has(input)) earlier.set(input, input.value);
}

/** @param {HTMLFormElement} form @param {boolean} isOnlyEmptied */
function forgetEdits(form, isOnlyEmptied) {
  for (const field of /** @type {Iterable<HTMLInputElement>} */ (/** @type {unknown} */ (form.elements))) {
    if (isOnlyEmptied && field.value) continue;
    edited.delete(field);
    earlier.delete(field);
  }
}

/** @param {SubmitEvent} event */
function noteSubmission(event) {
  const form = event.target;
  if (!(form instanceof HTMLFormElement)) return;
  // A form that the page handles itself may be just one step of several. It is done with once it is sent and emptied.
  const requests = new PerformanceObserver(list => {
    if (list.getEntries().some(entry => entry.startTime >= event.timeStamp && /fetch|xmlhttp/.test(Reflect.get(entry, 'initiatorType')))) {
      setTimeout(forgetEdits, SENDING_MS / 10, form, true);
    }
  });
  requests.observe({ type: 'resource' });
  setTimeout(() => requests.disconnect(), SENDING_MS);
  const method = event.submitter?.getAttribute('formmethod') ?? form.getAttribute('method');
  setTimeout(() => event.defaultPrevented || /^dialog$/i.test(method ?? '') || forgetEdits(form, false));
}

// Each press and key of an action is judged before the page hears it: see receipts.js.
const JUDGED = `pointermove pointerdown mousedown pointerup mouseup click auxclick dblclick contextmenu drop
  keydown keypress beforeinput textInput input keyup blur`.split(/\s+/);
/** @type {((event: Event) => void) | null} */
let judge = null;
/** @param {Event} event */
const askJudge = event => event.isTrusted && judge?.(event);

/** Fields for which cu has sent `change` itself, with the value. Chrome would send it again when they are left. */
/** @type {WeakMap<Element, string>} */
const announced = new WeakMap();
/** @param {Event} event */
function stopSecondChange(event) {
  const field = /** @type {HTMLInputElement} */ (event.composedPath()[0]);
  if (event.isTrusted && announced.get(field) === field.value && announced.delete(field)) event.stopImmediatePropagation();
}

const PROBE = String(Math.random());
// A frame's first, empty document hands its window on to the next, and cu may come to a page late.
let isListening = false, isBehindPage = document.readyState !== 'loading';

function listen() {
  addEventListener(PROBE, () => { isListening = true; });
  if (window !== top) for (const type of INPUT) addEventListener(type, stopIfClosed, { capture: true, passive: type === 'wheel' });
  for (const type of JUDGED) addEventListener(type, askJudge, true);
  addEventListener('input', noteEdit, true);
  for (const type of ['pointerdown', 'keydown']) addEventListener(type, noteGesture, true);
  addEventListener('change', stopSecondChange, true);
  addEventListener('submit', noteSubmission, true);
}
listen();

// `document.open` removes a window's listeners, and the page can then add its own ahead of these.
function listenAgain() {
  isListening = false;
  dispatchEvent(new Event(PROBE));
  if (isListening) return;
  isBehindPage = true;
  listen();
}
new MutationObserver(listenAgain).observe(document, { childList: true });
if (window !== top) document.fonts.addEventListener('listening', listenAgain); // See reopening.js.

export const early = {
  edited,
  earlier,
  announced,
  wasInTime: document.readyState === 'loading',
  /** @param {typeof judge} next */
  judgeWith(next) {
    listenAgain();
    judge = next;
  },
  /**
   * Gives whether any input has been stopped since the last call, and whether the page's listeners have got ahead.
   * @param {boolean} isClosed
   */
  setClosed(isClosed) {
    listenAgain();
    closedUntil = isClosed ? performance.now() + CLOSED_MS : 0;
    const state = { hasStoppedInput, isBehindPage };
    hasStoppedInput = false;
    isBehindPage &&= !isClosed;
    return state;
  },
};
