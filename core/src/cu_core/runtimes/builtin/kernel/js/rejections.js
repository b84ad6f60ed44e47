// The QuickJS binding does not report unhandled rejections, so the kernel keeps its own record. An error is noted
// when it is thrown and struck off when it is caught, and one that is still noted when the cell ends fails it.
// This file covers promises' methods. rewrite.py covers async functions, `catch` clauses and `new Promise`.
import { Array, Function, Object, Promise, Reflect, TypeError, WeakSet } from './builtins.js';
import { cell } from './cells.js';

/** @param {unknown} error */
export const thrown = error => void cell?.uncaught.add(error);
/** @param {unknown} error */
export const caught = error => void cell?.uncaught.delete(error);
export const { then } = Promise.prototype;
export const { toString: functionSource } = Function.prototype;
/** The `resolve` and `reject` functions that cells were given. @type {WeakSet<Function>} */
const cellResolvers = new WeakSet();

/**
 * Call this on a new promise, so that its error is noted before any handler strikes it off.
 * @template T @param {Promise<T>} promise
 */
export function watch(promise) {
  then.call(promise, undefined, thrown);
  return promise;
}

/**
 * What `new Promise` calls in a cell. Replacing the global instead would break `promise.constructor === Promise`.
 * @param {(resolve: Function, reject: Function) => void} executor
 */
export function WatchedPromise(executor) {
  if (typeof executor !== 'function') throw new TypeError('new Promise needs a function');
  return watch(new Promise((resolve, reject) => {
    cellResolvers.add(resolve).add(reject);
    executor(resolve, reject);
  }));
}

/** Makes a callback note what it throws. @param {unknown} callback */
const reporting = callback => (typeof callback !== 'function' ? undefined : (/** @type {unknown} */ value) => {
  try {
    return callback(value);
  } catch (error) {
    thrown(error);
    throw error;
  }
});

/**
 * Whether the engine made this callback, for `finally` or to make one promise follow another. Such callbacks are
 * native and nameless, while `String` and bound functions are native and named.
 * @param {unknown} callback
 */
const isInternal = callback => typeof callback === 'function' && callback.name === '' && !cellResolvers.has(callback)
  && /\[native code\]\s*\}$/.test(functionSource.call(callback));

Object.assign(Promise.prototype, {
  /** @param {unknown} onValue @param {(error: unknown) => unknown} [onError] */
  then(onValue, onError) {
    // The engine's own pair of callbacks only passes the error on, to a promise that may itself go unhandled.
    const handles = typeof onError === 'function' && !(isInternal(onValue) && isInternal(onError));
    return then.call(this, reporting(onValue), handles ? reporting((/** @type {unknown} */ error) => (caught(error), onError(error))) : onError);
  },
});

/**
 * Replaces a static method. `replacement` gets the original, bound to its receiver, and then the arguments.
 * @param {object} owner @param {string} name @param {(original: Function, ...args: never[]) => unknown} replacement
 */
function replaceStatic(owner, name, replacement) {
  const original = Reflect.get(owner, name);
  Object.assign(owner, { [name](/** @type {never[]} */ ...args) { return replacement(original.bind(this), ...args); } });
}

/** @param {Function} make @param {unknown[]} args */
const watchResult = (make, ...args) => watch(make(...args));
replaceStatic(Promise, 'reject', watchResult);
replaceStatic(Promise, 'try', watchResult);
replaceStatic(Array, 'fromAsync', watchResult);
replaceStatic(Promise, 'withResolvers', make => {
  const made = make();
  cellResolvers.add(made.resolve).add(made.reject);
  watch(made.promise);
  return made;
});
for (const name of ['allSettled', 'any', 'race', 'all']) {
  replaceStatic(Promise, name, (combine, /** @type {Iterable<unknown>} */ items) => {
    const promises = Array.from(items, item => Promise.resolve(item));
    if (cell && (name === 'race' || name === 'any')) cell.hasRaced = true;
    for (const promise of promises) then.call(promise, undefined, caught);
    return watch(combine(promises));
  });
}

// An error that escaped from the engine's own microtask would end the kernel.
Object.assign(globalThis, {
  /** @param {unknown} callback */
  queueMicrotask(callback) {
    if (typeof callback !== 'function') throw new TypeError('queueMicrotask needs a function');
    watch(then.call(Promise.resolve(), () => void callback()));
  },
});
