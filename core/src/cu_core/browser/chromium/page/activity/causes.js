// Tells the work that an action set off from what the page does anyway. Timers and sockets can only be seen from
// the page's own world, so these scripts run there. A page can mislead them, and they decide only how long cu waits.

const { apply } = Reflect, sourceOf = Function.prototype.toString;
export const now = performance.now.bind(performance);
export const realTimeout = setTimeout.bind(window), realFrame = requestAnimationFrame.bind(window);

const MAX_PROMISE_DEPTH = 40;
const MAX_IDLE_LINKS = 3;
const CLOCK_MS = 250; // An interval this long is a clock or a poll. A shorter one may be an animation.
const MIN_POLL_MS = 50;
const HABIT_MS = 10000;
const MAX_HABITS = 200;

/**
 * A timer or a frame callback that the action led to.
 * @typedef {object} Work
 * @property {number} action
 * @property {number} due
 * @property {number} began When the first timer of its chain was set.
 * @property {number} changes The count of changes when it was set.
 * @property {number} idleLinks How many before it in the chain changed nothing.
 */
export const action = { number: 0, isOpen: false, lastInput: 0, horizon: 0, changes: 0 };
/** By id. Those of frame callbacks are negative. @type {Map<number, Work>} */
const waiting = new Map();
/** The timer whose code is running: null if the action did not lead to it, and undefined if none is. @type {Work} */
let running;
let turns = 0;
/** A poll sets its timer when a request ends, which shows no cause. So timers are also known by their code and delay. */
/** @type {Map<string, {firedAt: number, isRegular: boolean}>} */
const habits = new Map();
/** @type {Map<string, number>} */
const firstSetAt = new Map();

/** @param {number} horizon How far ahead a timer may be due, and still be waited for. */
export function openAction(horizon) {
  Object.assign(action, { number: action.number + 1, isOpen: true, lastInput: now(), horizon, changes: 0 });
  waiting.clear();
  firstSetAt.clear();
  running = undefined;
}

export const isInBackground = () => !action.isOpen || running === null;
/** What runs from here to the end of this task is the action's, although the page began it. */
export function adoptTask() {
  running = undefined;
}
const isInInput = () => window.event instanceof UIEvent || /^(input|change|submit|paste)$/.test(window.event?.type);

/** @param {Work} work @param {number} horizon */
const isAwaited = (work, horizon) => work.action === action.number && work.idleLinks < MAX_IDLE_LINKS
  && work.due <= Math.max(work.began, action.lastInput) + horizon;

/** Whether the action has a timer or a frame callback waiting, which is due within the horizon. */
export function hasWork(horizon = action.horizon) {
  for (const work of waiting.values()) if (isAwaited(work, horizon)) return true;
  return false;
}

/** @param {Function} callback @param {number} delay */
function signatureOf(callback, delay) {
  const source = apply(sourceOf, callback, []);
  return `${delay} ${source.length} ${source.slice(0, 60)}`;
}

/** @param {Function} callback @param {number} delay @returns {Work} */
function newWork(callback, delay) {
  if (isInBackground()) return null;
  const time = now(), { number, changes } = action;
  let began = running?.began ?? time;
  if (delay >= MIN_POLL_MS && !isInInput()) {
    const signature = signatureOf(callback, delay), habit = habits.get(signature);
    if (habit?.isRegular && time - habit.firedAt < HABIT_MS) return null;
    if (!firstSetAt.has(signature)) firstSetAt.set(signature, time);
    began = Math.min(began, firstSetAt.get(signature));
  }
  return { action: number, due: time + delay, began, changes, idleLinks: running?.changes === changes ? running.idleLinks + 1 : 0 };
}

/** @param {Function} callback @param {number} delay */
function noteHabit(callback, delay) {
  const signature = signatureOf(callback, delay), firedAt = now();
  if (habits.size > MAX_HABITS) habits.clear();
  habits.set(signature, { firedAt, isRegular: firedAt - (habits.get(signature)?.firedAt ?? -Infinity) < HABIT_MS });
}

/** What a timer's promises go on to do is still its work. They all run before any other task. */
async function leaveAfterPromises() {
  const turn = ++turns;
  for (let depth = 0; depth < MAX_PROMISE_DEPTH; depth++) await 0;
  if (turn === turns) running = undefined;
}

/** Is called whenever some of the action's work has ended. */
export const progress = { wake() {} };

/** @param {object} owner @param {string} name @param {ProxyHandler<Function>['apply']} call */
export function wrap(owner, name, call) {
  Reflect.set(owner, name, new Proxy(Reflect.get(owner, name), { apply: call }));
}

/**
 * An error's stack shows this name, by which tab_log.py knows that the action did not cause it.
 * @param {Function} callback @param {unknown} self @param {unknown[]} args
 */
function cuUncaused(callback, self, args) {
  return apply(callback, self, args);
}

/** @param {string} name @param {1 | -1} sign @param {boolean} repeats */
function trackScheduler(name, sign, repeats) {
  wrap(window, name, (real, self, args) => {
    const [callback] = args, delay = sign < 0 ? 0 : Number(args[1]) || 0;
    if (typeof callback !== 'function') return apply(real, self, args);
    let work = repeats && delay >= CLOCK_MS ? null : newWork(callback, delay);
    /** @this {unknown} @param {unknown[]} given */
    args[0] = function (...given) {
      const isCaused = Boolean(work) && action.isOpen && isAwaited(work, action.horizon);
      if (!isCaused && !repeats && delay >= MIN_POLL_MS) noteHabit(callback, delay);
      if (!action.isOpen) return cuUncaused(callback, this, given);
      running = isCaused ? work : null;
      if (repeats && isCaused) waiting.set(id, (work = newWork(callback, delay) ?? { ...work, action: -1 }));
      else waiting.delete(id * sign);
      try {
        return (isCaused ? apply : cuUncaused)(callback, this, given);
      } finally {
        leaveAfterPromises();
        if (isCaused) progress.wake();
      }
    };
    const id = apply(real, self, args);
    if (work) waiting.set(id * sign, work);
    return id;
  });
}
trackScheduler('setTimeout', 1, false);
trackScheduler('setInterval', 1, true);
trackScheduler('requestAnimationFrame', -1, false);
for (const [name, sign] of Object.entries({ clearTimeout: 1, clearInterval: 1, cancelAnimationFrame: -1 })) {
  wrap(window, name, (real, self, args) => {
    if (typeof args[0] === 'number') waiting.delete(args[0] * sign);
    return apply(real, self, args);
  });
}

// Chrome reports each request with the stack that made it, and requests.py looks for these two names there.
/** @type {ProxyHandler<Function>['apply']} */
function cuInBackground(real, self, args) {
  return apply(real, self, args);
}
/** @type {ProxyHandler<Function>['apply']} */
function cuOnInput(real, self, args) {
  return apply(real, self, args);
}
/** @type {ProxyHandler<Function>['apply']} */
const request = (real, self, args) => (isInBackground() ? cuInBackground : isInInput() ? cuOnInput : apply)(real, self, args);
wrap(window, 'fetch', request);
wrap(XMLHttpRequest.prototype, 'send', request);
