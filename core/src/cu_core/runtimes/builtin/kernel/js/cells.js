// A cell's life: its bindings, its calls to the runtime, its timers and its end.
// Model code runs only while a cell does: a timer that falls due between cells waits for the next one.
import { Array, ArrayBuffer, Boolean, Date, Error, InternalError, Map, Math, Number, Object, Promise, ReferenceError, Reflect, Set, String, TypeError, parse, performance, stringify } from './builtins.js';
import { inspect } from './inspect.js';
import { WatchedPromise, caught, then, thrown } from './rejections.js';

const MAX_OPEN_CALLS = 1000;
const MAX_TIMERS = 1000;
const SPARE_BYTES = 2 ** 20;

/**
 * @typedef {object} Cell
 * @property {Set<unknown>} uncaught Errors that nothing has caught yet.
 * @property {Map<string, () => unknown>} unset For each declared name that has no value yet, how to undeclare it.
 * @property {boolean} [returned]
 * @property {unknown} [value]
 * @property {{error: unknown}} [failure]
 * @property {boolean} [outOfMemory]
 * @property {boolean} [hasRaced] So a wait that is still open may be one that lost.
 *
 * @typedef {{id: number, owner: Cell | null, repeats: boolean, callback: Function, args: unknown[], delay: number, due: number, isOwn?: boolean}} Timer
 *
 * An action keeps its cell from ending. So does a wait, unless the cell has failed or the wait may have lost a race.
 * @typedef {'action' | 'wait' | 'aside'} CallKind
 */

/** The cell that is running. @type {Cell | null} */
export let cell = null;
let lastNumber = 0;
/** Counts the calls and the pauses that cells have begun. */
export let stepsBegun = 0;
export const noteStep = () => void stepsBegun++;
/** @type {Map<number, {kind: CallKind, resolve(value: unknown): void, reject(error: Error): void}>} */
const calls = new Map();
/** @type {Map<number, Timer>} */
export const timers = new Map();
/** The cell that declared each constant. @type {Map<string, Cell | null>} */
const constants = new Map();

/** @param {unknown[]} message */
const send = (...message) => host(stringify(message));
/**
 * Calls a function of natives.py.
 * @param {unknown[]} message
 */
export const borrow = (...message) => parse(native(stringify(message)));
/** @param {string} text @param {string | null} [item] */
export const write = (text, item = null) => cell && send('write', text, item);
/** @param {string} text */
export const warn = text => cell && send('warn', text);

/**
 * What to call a value that JSON drops, or turns into `null` or `{}`. Nothing for any other.
 * @param {unknown} value @param {unknown} original It as it was before `toJSON`.
 */
function lostAs(value, original) {
  if (value === undefined || (typeof value === 'number' && !Number.isFinite(value))) return String(value);
  if (typeof value === 'function' || typeof value === 'symbol') return `a ${typeof value}`;
  if (value === null && original instanceof Date) return 'an invalid Date';
  if (value instanceof Promise) return 'a Promise that was not awaited';
  return value instanceof Map ? 'a Map' : value instanceof Set ? 'a Set' : undefined;
}

/**
 * The runtime is also told what the arguments lose as JSON, and where, since it would take that for something left out.
 * @param {string} name @param {unknown[]} args
 */
function sendCall(name, args) {
  /** @type {Map<unknown, (string | number)[]>} */
  const paths = new Map([[args, []]]);
  /** @type {unknown[]} */
  const lost = [];
  const text = stringify(args, function note(key, value) {
    const above = paths.get(this), what = lostAs(value, this[key]);
    if (!above || !(what || typeof value === 'object')) return value;
    const path = [...above, Array.isArray(this) ? Number(key) : key];
    if (what) lost.push([path, what]);
    else paths.set(value, path);
    return value;
  });
  host(`["call",${++lastNumber},${stringify(name)},${text},${stringify(lost)}]`);
}

/** By a tab's id: what each call on that tab goes through. @type {Map<unknown, (name: string, begin: () => Promise<any>) => Promise<any>>} */
export const aroundCalls = new Map();

/**
 * Asks the runtime to carry out an operation.
 * @param {string} name @param {unknown[]} args @returns {Promise<any>}
 */
export const call = (name, ...args) => callThrough('action', name, args);
/** @param {string} name @param {unknown[]} args */
export const callToWait = (name, ...args) => callThrough('wait', name, args);
/** @param {string} name @param {unknown[]} args */
export const callAside = (name, ...args) => beginCall('aside', name, args);
/** For `aroundCalls` itself. @param {string} name @param {unknown[]} args */
export const callDirectly = (name, ...args) => beginCall('action', name, args);

/** @param {CallKind} kind @param {string} name @param {unknown[]} args */
function callThrough(kind, name, args) {
  const begin = () => beginCall(kind, name, args);
  if (kind === 'action') noteStep();
  return aroundCalls.get(args[0])?.(name, begin) ?? begin();
}

/** @param {string} message @param {string | null} code */
const errorOf = (message, code) => Object.assign(new Error(message), code == null ? {} : { code });

/**
 * No other code runs until the runtime has answered.
 * @param {string} name @param {unknown[]} args @returns {any}
 */
export function callNow(name, ...args) {
  if (!cell) throw new Error('no cell is running');
  sendCall(name, args);
  const [kind, , value, code] = parse(replyTo(lastNumber));
  if (kind === 'reject') throw errorOf(value, code);
  return value;
}

/** Whether an action has been asked for and has not ended. */
export const isActing = () => [...calls.values()].some(each => each.kind === 'action');

/**
 * A wait of the kernel's own, which goes with its cell. Gives the function that calls it off.
 * @param {number} ms @param {Function} callback
 */
export function afterWaiting(ms, callback) {
  const id = addTimer(false, callback, ms, []);
  Object.assign(/** @type {Timer} */ (timers.get(id)), { isOwn: true });
  return () => void timers.delete(id);
}

/** @param {Cell} cell */
function isHeld(cell) {
  const isWaiting = [...calls.values()].some(each => each.kind === 'wait') || [...timers.values()].some(each => each.isOwn);
  return isActing() || (isWaiting && !cell.failure && !cell.hasRaced);
}

/** @param {CallKind} kind @param {string} name @param {unknown[]} args @returns {Promise<any>} */
function beginCall(kind, name, args) {
  const { promise, resolve, reject } = Promise.withResolvers();
  if (calls.size >= MAX_OPEN_CALLS) throw new Error(`more than ${MAX_OPEN_CALLS} calls are waiting: await each one`);
  sendCall(name, args);
  calls.set(lastNumber, { kind, resolve, reject });
  return promise;
}

/** @param {string} name @param {unknown} value */
function define(name, value) {
  Object.defineProperty(globalThis, name, { value, writable: true, enumerable: true, configurable: true });
}

/**
 * A declared name keeps its old value until its initialiser runs, and is removed if it never gets one.
 * @param {Cell} owner @param {string} name @param {string} kind
 */
function declare(owner, name, kind) {
  const earlier = Object.getOwnPropertyDescriptor(globalThis, name);
  if (kind === 'var' && !earlier) return define(name, undefined);
  const restore = () => (earlier ? Object.defineProperty(globalThis, name, earlier) : Reflect.deleteProperty(globalThis, name));
  owner.unset.set(name, restore);
  Object.defineProperty(globalThis, name, {
    configurable: true,
    get() {
      if (!earlier) throw new ReferenceError(`${name} is not initialized`);
      return earlier.get ? earlier.get() : earlier.value;
    },
    set(value) {
      owner.unset.delete(name);
      warnIfConstant(name);
      if (kind === 'const') defineConstant(name, value);
      else define(name, value);
    },
  });
}

/** @param {string} name @param {unknown} value */
function defineConstant(name, value) {
  constants.set(name, cell);
  Object.defineProperty(globalThis, name, {
    configurable: true,
    get: () => value,
    set(next) {
      if (constants.get(name) === cell) throw new TypeError(`'${name}' is read-only`);
      warnIfConstant(name);
      define(name, next);
    },
  });
}

/** @param {string} name */
function warnIfConstant(name) {
  if (constants.delete(name)) {
    warn(`${name} was declared with const; use let for reassignable variables.`);
  }
}

/** @param {unknown} error */
function describe(error) {
  if (error === null) return 'Uncaught null. If no code threw that, a function needed more memory than the kernel has.';
  if (!(error instanceof Error)) return `Uncaught ${inspect(error)}`;
  if (error.name === 'Error' || error.name === 'TimeoutError') return String(error.message) || 'Error, with no message';
  const inPage = /^(document|window|location|localStorage) is not defined$/.test(error.message);
  const hint = inPage ? '. A cell does not run in the page: use a tab\'s methods.' : '';
  const line = /__cu_cell \(<input>:(\d+)/.exec(error.stack ?? '')?.[1];
  return `${error.name}: ${error.message}${line ? ` (line ${Number(line) - 1})` : ''}${hint}`;
}

function hasMemoryToSpare() {
  try {
    return Boolean(new ArrayBuffer(SPARE_BYTES));
  } catch {
    return false;
  }
}

/** @param {Cell} owner @param {unknown} error */
function fail(owner, error) {
  // QuickJS throws null when it has too little memory left to build an error, but a cell can throw null too.
  if (error === null ? !hasMemoryToSpare() : error instanceof InternalError && error.message === 'out of memory') {
    owner.outOfMemory = true;
  }
  owner.failure ??= { error };
}

function dropWork() {
  calls.clear();
  timers.clear();
}

function close() {
  calls.clear();
  for (const timer of timers.values()) if (timer.isOwn) timers.delete(timer.id);
  for (const restore of cell?.unset.values() ?? []) restore();
  cell = null;
}

/** @param {Cell} cell */
function finish(cell) {
  if (cell.outOfMemory) throw null; // The Python loop reports whatever escapes as running out of memory.
  if (cell.uncaught.size) fail(cell, [...cell.uncaught][0]);
  if ([...timers.values()].some(timer => timer.owner === cell && !timer.isOwn)) {
    warn('this cell ended before a timer that it set. Whatever waits on it runs only during a later cell. Await it or clear it.');
  }
  let ending;
  try {
    ending = cell.failure ? [describe(cell.failure.error), null] : [null, cell.value === undefined ? null : inspect(cell.value)];
  } catch (error) {
    ending = [`the cell's value could not be printed: ${error?.message}`, null];
  }
  close();
  send('done', ...ending.map(text => text?.slice(0, 2 ** 22) ?? null));
}

function soonestTimer() {
  let soonest;
  for (const timer of timers.values()) if (!soonest || timer.due < soonest.due) soonest = timer;
  return soonest;
}

function fireTimer() {
  const timer = soonestTimer();
  if (!timer || timer.due > performance.now()) return;
  if (timer.repeats) timer.due = performance.now() + timer.delay;
  else timers.delete(timer.id);
  const owner = /** @type {Cell} */ (cell); // Timers fire only while a cell runs.
  then.call((async () => timer.callback(...timer.args))(), undefined, error => {
    timers.delete(timer.id);
    fail(owner, error);
  });
}

/** @param {boolean} repeats @param {Function} callback @param {unknown} delay @param {unknown[]} args */
export function addTimer(repeats, callback, delay, args) {
  if (typeof callback !== 'function') throw new TypeError('a timer needs a function');
  if (timers.size >= MAX_TIMERS) throw new Error(`more than ${MAX_TIMERS} timers are set`);
  const id = ++lastNumber, wait = Math.min(Math.max(Number(delay) || 0, 0), 2 ** 31);
  timers.set(id, { id, owner: cell, repeats, callback, args, delay: wait, due: performance.now() + wait });
  return id;
}

// What rewritten cells and the Python loop call.
Object.defineProperty(globalThis, '__cu', {
  value: Object.freeze({
    caught,
    thrown,
    /** @param {unknown} type */
    watching: type => (type === Promise ? WatchedPromise : type),
    /** @param {Function} fn @param {string} name */
    named: (fn, name) => Object.defineProperty(fn, 'name', { value: name }),
    refuseImport: () => Promise.reject(new Error('import() is not available: cells have no modules, files or network')),

    /** @param {Function} body @param {string} declared */
    run(body, declared) {
      const owner = (cell = { uncaught: new Set(), unset: new Map() });
      const start = async () => {
        for (let due = timers.size; due--; ) fireTimer();
        for (const [name, kind] of Object.entries(parse(declared))) declare(owner, name, kind);
        return body();
      };
      then.call(start(), value => Object.assign(owner, { value, returned: true }), error => fail(owner, error));
    },

    /** @param {string} line */
    receive(line) {
      const [kind, number, value, code] = parse(line);
      if (kind === 'timer') return fireTimer();
      if (kind === 'cancel') {
        // The cell's calls and timers are dropped instead of rejected, so that a `catch` cannot keep it running.
        dropWork();
        close();
        return send('cancelled');
      }
      const waiting = calls.get(number);
      if (!waiting) return;
      calls.delete(number);
      if (kind === 'resolve') return waiting.resolve(value ?? undefined);
      waiting.reject(errorOf(value, code));
    },

    // Called when no job is left. Gives the milliseconds until the next timer, or -1.
    pause() {
      if (cell?.failure && !cell.returned) timers.clear();
      if (cell && (cell.returned || cell.failure) && !isHeld(cell)) finish(cell);
      const timer = cell && soonestTimer();
      return timer ? Math.max(0, timer.due - performance.now()) : -1;
    },
  }),
});
