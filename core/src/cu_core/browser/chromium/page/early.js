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
/** @type {Set<Element>} */
const edited = new Set();

/** @param {Event} event */
function noteEdit(event) {
  const [target] = event.composedPath();
  if (!(target instanceof Element)) return;
  // A page's own scripts send `input` too. cu does as well, for what it sets directly, but always at the focused field.
  const isByHand = event.isTrusted || target.matches(':focus');
  const field = event.type === 'click' ? target.closest(CUSTOM_FIELDS) : target;
  if (isByHand && field) edited.add(field);
}

/** @param {Event} event */
function noteSubmission(event) {
  // A form that the page handles itself may be just one step of several.
  setTimeout(() => {
    if (event.defaultPrevented) return;
    for (const field of edited) if (/** @type {HTMLInputElement} */ (field).form === event.target) edited.delete(field);
  });
}

const PROBE = String(Math.random());
// A frame's first, empty document hands its window on to the next, and cu may come to a page late.
let isListening = false, isBehindPage = document.readyState !== 'loading';

function listen() {
  addEventListener(PROBE, () => { isListening = true; });
  if (window !== top) for (const type of INPUT) addEventListener(type, stopIfClosed, { capture: true, passive: type === 'wheel' });
  for (const type of ['input', 'click']) addEventListener(type, noteEdit, true);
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

export const early = {
  edited,
  wasInTime: document.readyState === 'loading',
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
