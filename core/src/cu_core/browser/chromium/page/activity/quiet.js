// Waits until a page has done what an action set off. The service waits for its requests: see settling.py.
import { action, adoptTask, hasWork, isInBackground, now, openAction, progress, realFrame, realTimeout } from './causes.js';
import { hasLastingChange, stopTracing, traceChanges } from './lasting.js';
import { busyMarks, isAnimating, isUnrendered, trailsOff } from './looks.js';
import { awaitsReply } from './replies.js';

// How far ahead a timer may be due. Later ones dismiss toasts and send analytics, unless the page looks unfinished.
const AFTER_KEY_MS = 80;
const AFTER_LOAD_MS = 320;
const AFTER_INPUT_MS = 1050;
const UNFINISHED_MS = 5050;
const UNANSWERED_CLICK_MS = 3050;
const BUSY_MS = 3000; // With no other sign of work, how long a spinner or a blank page is waited for.
const RENDER_MS = 2000; // A page that has no idle moment for longer, such as a game, never will.
const LAPSES_MS = 60000;
const LOOK_MS = 25;
const NO_FRAME_MS = 100;
const MAX_FRAMES = 3;
const MAX_RECENT = 30;

const RealPromise = Promise, postTask = scheduler.postTask.bind(scheduler);
let openedAt = 0, isLoad = false, wasClicked = false, hasChanged = false, needsFrame = false, busySince = 0;
/** The elements that changed last. @type {Element[]} */
let recent = [];
/** @type {EventTarget} */
let edited = null;
/** Spinners that outlasted an earlier wait. */
const endless = new WeakSet();

function noteChange() {
  if (isInBackground()) return;
  action.changes++;
  hasChanged = needsFrame = true;
}

const watcher = new MutationObserver(records => {
  if (isInBackground()) return;
  noteChange();
  const nodes = records.slice(-MAX_RECENT).flatMap(({ target, addedNodes }) => [target, addedNodes[0] ?? target]);
  recent = [...recent, ...nodes.map(node => (node instanceof Element ? node : node.parentElement)).filter(Boolean)].slice(-2 * MAX_RECENT);
});
const watch = () => watcher.observe(document, { subtree: true, childList: true, attributes: true, characterData: true });

/** @param {Event} event */
function noteInput(event) {
  if (isInBackground()) return;
  action.lastInput = now();
  action.changes++;
  if (event.type === 'input') [hasChanged, edited] = [true, event.target];
  // What a hover or a focus changed is no answer to the click.
  if (event.type === 'pointerdown') hasChanged = false;
  if (event.type === 'click') wasClicked = !(event.target instanceof Element && event.target.closest('input:read-write, textarea, select, canvas, [contenteditable]'));
}

/** The page may take the focus itself, which commits what the action entered. @param {Event} event */
function noteCommit({ target }) {
  if (action.isOpen && target === edited) adoptTask();
}

/** @param {boolean} ofLoad */
function beginAction(ofLoad) {
  openAction(ofLoad ? AFTER_LOAD_MS : AFTER_INPUT_MS);
  [openedAt, isLoad, wasClicked, hasChanged, needsFrame, busySince, recent] = [now(), ofLoad, false, ofLoad, false, 0, []];
  if (!ofLoad) watch(); // Watching the parser would slow a long page.
  for (const type of ['pointerdown', 'click', 'keydown', 'input']) addEventListener(type, noteInput, true);
  for (const type of ['change', 'blur']) addEventListener(type, noteCommit, true);
  const { number } = action;
  realTimeout(() => number === action.number && endAction(), LAPSES_MS);
}

function endAction() {
  action.isOpen = false;
  watcher.disconnect();
  stopTracing();
  [recent, edited] = [[], null];
}

const nextFrame = () => new RealPromise(done => {
  realFrame(() => realTimeout(done));
  realTimeout(done, NO_FRAME_MS);
});
/** Frameworks render in slices, which leave no gap for a task of this priority. */
const idleMoment = () => new RealPromise(done => {
  postTask(() => done(true), { priority: 'background' });
  realTimeout(done, NO_FRAME_MS, false);
});
const nextProgress = () => new RealPromise(done => {
  progress.wake = () => done(null);
  realTimeout(done, LOOK_MS);
});

/** @returns {{pending?: string, stuck?: string}} What is still worth waiting for, or else what was waited for in vain. */
function look() {
  const marks = hasChanged ? busyMarks().filter(mark => !endless.has(mark)) : [];
  const isBlank = isLoad && isUnrendered(), isUnfinished = marks.length > 0 || isBlank || recent.some(trailsOff);
  action.horizon = isUnfinished ? UNFINISHED_MS : wasClicked && !hasChanged ? UNANSWERED_CLICK_MS : isLoad ? AFTER_LOAD_MS : AFTER_INPUT_MS;
  const pending = hasWork() ? 'timer' : awaitsReply(hasChanged && !isUnfinished, isUnfinished) ? 'reply' : isAnimating(openedAt) ? 'animation' : '';
  const stuck = marks.length ? 'busy' : isBlank && document.querySelector('script[src], script[type=module]') ? 'blank' : '';
  if (!stuck) busySince = 0;
  else busySince ||= now();
  if (pending || (stuck && now() - busySince < BUSY_MS)) return { pending: pending || stuck };
  for (const mark of marks) endless.add(mark);
  return { stuck };
}

/** @param {number} limitMs @param {boolean} hasResponse Whether a request has just ended, whose body may not have been read yet. */
async function quiet(limitMs, hasResponse) {
  if (!action.isOpen || matchMedia('(scripting: none)').matches) return {};
  watch();
  const end = now() + limitMs;
  needsFrame ||= hasResponse;
  if (hasResponse) busySince = 0;
  for (let frames = 0; ; ) {
    if (!await idleMoment() && now() - action.lastInput < RENDER_MS) {
      if (now() > end) return { pending: 'script' };
      continue;
    }
    // Observers of size and visibility are told with the next frame.
    if (needsFrame && frames++ < MAX_FRAMES) {
      needsFrame = false;
      await nextFrame();
      continue;
    }
    const found = look();
    if (!found.pending || now() > end) return found;
    await nextProgress();
  }
}

/** Between two keys, lets the page do what it does before a person's next key. */
async function keepPace() {
  if (matchMedia('(scripting: none)').matches) return;
  await idleMoment();
  for (const end = now() + 2 * AFTER_KEY_MS; hasWork(AFTER_KEY_MS) && now() < end; await idleMoment()) await nextProgress();
}

if (document.readyState === 'loading') beginAction(true);

export const activity = { begin: () => beginAction(false), end: endAction, hasLastingChange, keepPace, quiet, traceChanges };
