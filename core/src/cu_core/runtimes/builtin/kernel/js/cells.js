// A cell's life: its bindings, its calls to the runtime, its timers and its end.
// Model code runs only while a cell does: a timer that falls due between cells waits for the next one.
import { ArrayBuffer, Boolean, Error, InternalError, Map, Math, Number, Object, Promise, ReferenceError, Set, String, TypeError, parse, performance, stringify } from './builtins.js';
import { inspect } from './inspect.js';
import { WatchedPromise, caught, then, thrown } from './rejections.js';

const MAX_OPEN_CALLS = 1000;
const MAX_TIMERS = 1000;
const SPARE_BYTES = 2 ** 20;

export let cell = null;
let lastNumber = 0;
const calls = new Map();
export const timers = new Map();
const constants = new Map();

const send = (...message) => host(stringify(message));
export const borrow = (...message) => parse(native(stringify(message)));
export const write = (text, item = null) => cell && send('write', text, item);
export const warn = text => write(`Warning: ${text}\n`, 'cua.warnings');

export function call(name, ...args) {
  const { promise, resolve, reject } = Promise.withResolvers();
  if (calls.size >= MAX_OPEN_CALLS) throw new Error(`more than ${MAX_OPEN_CALLS} calls are waiting: await each one`);
  send('call', ++lastNumber, name, args);
  calls.set(lastNumber, { resolve, reject });
  return promise;
}

function define(name, value) {
  Object.defineProperty(globalThis, name, { value, writable: true, enumerable: true, configurable: true });
}

// A declared name keeps its old value until its initialiser runs, and is removed if it never gets one.
function declare(name, kind) {
  const earlier = Object.getOwnPropertyDescriptor(globalThis, name);
  if (kind === 'var' && !earlier) return define(name, undefined);
  const owner = cell;
  const restore = () => (earlier ? Object.defineProperty(globalThis, name, earlier) : delete globalThis[name]);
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

function warnIfConstant(name) {
  if (constants.delete(name)) {
    warn(`${name} was declared with const; use let for reassignable variables.`);
  }
}

function describe(error) {
  if (error === null) return 'Uncaught null. If no code threw that, a function needed more memory than the kernel has.';
  if (!(error instanceof Error)) return `Uncaught ${inspect(error)}`;
  if (error.name === 'Error') return String(error.message) || 'Error, with no message';
  const inPage = /^(document|window|location|localStorage) is not defined$/.test(error.message);
  const hint = inPage ? '. A cell does not run in the page: use a tab\'s methods.' : '';
  const line = /__cu_cell \(<input>:(\d+)/.exec(error.stack)?.[1];
  return `${error.name}: ${error.message}${line ? ` (line ${line - 1})` : ''}${hint}`;
}

function hasMemoryToSpare() {
  try {
    return Boolean(new ArrayBuffer(SPARE_BYTES));
  } catch {
    return false;
  }
}

function fail(owner, error) {
  // With too little memory left to build an error, QuickJS throws null. So may a cell.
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
  for (const restore of cell.unset.values()) restore();
  cell = null;
}

function finish() {
  if (cell.outOfMemory) throw null;
  if (cell.uncaught.size) fail(cell, [...cell.uncaught][0]);
  if ([...timers.values()].some(timer => timer.owner === cell)) {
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
  const owner = cell;
  then.call((async () => timer.callback(...timer.args))(), undefined, error => {
    timers.delete(timer.id);
    fail(owner, error);
  });
}

export function addTimer(repeats, callback, delay, args) {
  if (typeof callback !== 'function') throw new TypeError('a timer needs a function');
  if (timers.size >= MAX_TIMERS) throw new Error(`more than ${MAX_TIMERS} timers are set`);
  const timer = { id: ++lastNumber, owner: cell, repeats, callback, args, delay: Math.min(Math.max(Number(delay) || 0, 0), 2 ** 31) };
  timers.set(timer.id, Object.assign(timer, { due: performance.now() + timer.delay }));
  return timer.id;
}

Object.defineProperty(globalThis, '__cu', {
  value: Object.freeze({
    caught,
    thrown,
    watching: type => (type === Promise ? WatchedPromise : type),
    named: (fn, name) => Object.defineProperty(fn, 'name', { value: name }),
    refuseImport: () => Promise.reject(new Error('import() is not available: cells have no modules, files or network')),

    run(body, declared) {
      const owner = (cell = { uncaught: new Set(), unset: new Map() });
      const start = async () => {
        for (let due = timers.size; due--; ) fireTimer();
        for (const [name, kind] of Object.entries(parse(declared))) declare(name, kind);
        return body();
      };
      then.call(start(), value => Object.assign(owner, { value, returned: true }), error => fail(owner, error));
    },

    receive(line) {
      const [kind, number, value, code] = parse(line);
      if (kind === 'timer') return fireTimer();
      if (kind === 'cancel') {
        // What the cell awaits never settles, so not even a `catch` lets it carry on.
        dropWork();
        if (cell) close();
        return send('cancelled');
      }
      const waiting = calls.get(number);
      if (!calls.delete(number)) return;
      if (kind === 'resolve') return waiting.resolve(value ?? undefined);
      waiting.reject(Object.assign(new Error(value), code == null ? {} : { code }));
    },

    // Called when no job is left. Gives the milliseconds until the next timer, or -1.
    pause() {
      if (cell?.failure && !cell.returned) timers.clear();
      if (cell && (cell.returned || cell.failure) && !calls.size) finish();
      return cell && timers.size ? Math.max(0, soonestTimer().due - performance.now()) : -1;
    },
  }),
});
