// The `cua` object. It is a thin pipe: arguments are checked, and approvals asked for, outside the kernel.
import { Object, Proxy, Reflect, Set, TypeError, Uint8Array } from './builtins.js';
import { call } from './cells.js';
import { unavailable } from './globals.js';
import { watch } from './rejections.js';

// `await`, JSON and the kernel itself test for these members, so they must stay undefined.
export const PROBED = new Set(['then', 'toJSON', 'bytes', 'type']);
export const AsyncFunction = (async () => {}).constructor;

/**
 * Wraps an object so that calling a member that it lacks throws an error that lists those it has.
 * @template {object} T
 * @param {string} label @param {T} object @returns {T}
 */
export function withHints(label, object) {
  return new Proxy(object, {
    get(target, key) {
      if (key in target || typeof key === 'symbol' || PROBED.has(key)) return Reflect.get(target, key);
      const members = Object.getOwnPropertyNames(target).join(', ');
      return unavailable(`${label}.${key} does not exist. Use one of: ${members}.`);
    },
  });
}

/**
 * The methods are not enumerable, so that printing the object leaves them out. An error from an async one
 * fails the cell even if it is not awaited.
 * @template {object} T
 * @template {object} Methods
 * @param {T} object @param {Methods} methods
 */
export function addMethods(object, methods) {
  for (const [name, method] of Object.entries(methods)) {
    const value = method instanceof AsyncFunction ? (/** @type {unknown[]} */ ...args) => watch(/** @type {Function} */ (method)(...args)) : method;
    Object.defineProperty(object, name, { value, writable: true });
  }
  return /** @type {T & Methods} */ (object);
}

/**
 * Refuses any option but those named, since ignoring one would do something other than what was asked.
 * @template {object | undefined} T
 * @param {T} options @param {string[]} known
 */
export function only(options, ...known) {
  const unknown = Object.entries(options ?? {}).find(([name, value]) => value !== undefined && !known.includes(name));
  if (unknown) throw new TypeError(`there is no option \`${unknown[0]}\` here. The options: ${known.join(', ') || 'none'}.`);
  return options;
}

/**
 * For a method that takes no options.
 * @param {() => unknown} method
 */
export const plain = method => (/** @type {object=} */ options) => (only(options), method());

/** How to make the object for a tab or an app. @type {Record<string, (handle: string, properties: object) => object>} */
export const makers = {};

/**
 * Calls an operation, and gives its result the form that a cell expects.
 * @param {string} name @param {unknown[]} args @returns {Promise<any>}
 */
export function callOperation(name, ...args) {
  const result = call(name, ...args);
  if (operations[name] === 'bytes') return result.then(data => (typeof data === 'string' ? Uint8Array.fromBase64(data) : data.path));
  if (operations[name] === 'object') return result.then(({ kind, handle, properties }) => makers[kind](handle, properties));
  return result;
}

/**
 * A method for each operation of `owner`, such as `tab.click`. It passes on its arguments as they are, after `first`.
 * @param {string} owner @param {unknown[]} first
 */
export const forwarded = (owner, ...first) => Object.fromEntries(Object.keys(operations)
  .filter(name => name.startsWith(`${owner}.`) && !name.includes('.', owner.length + 1))
  .map(name => [name.slice(owner.length + 1), (/** @type {unknown[]} */ ...args) => callOperation(name, ...first, ...args)]));

/**
 * The methods of a tab or an app.
 * @param {'tab' | 'app'} kind @param {string} handle
 */
export const methodsOf = (kind, handle) => ({
  ...forwarded(kind, handle),
  // Parts spare the model's context. Text that is not printed is for the cell's own code, which wants all of it.
  /** @param {{emit?: boolean}} [options] @param {unknown[]} rest */
  getText: (options, ...rest) =>
    callOperation(`${kind}.getText`, handle, options?.emit === false ? { length: 2 ** 31, ...options } : options, ...rest),
  /** @param {{emit?: boolean, fullPage?: boolean, clip?: object}} [options] */
  async getAXStateAndScreenshot(options) {
    const { fullPage, clip, ...forTheTree } = options ?? {};
    const state = await callOperation(`${kind}.getAXState`, handle, forTheTree);
    return { state, screenshot: await callOperation(`${kind}.getScreenshot`, handle, { fullPage, clip, emit: options?.emit }) };
  },
});

export const cua = addMethods({}, forwarded('cua'));
addMethods(cua, { initialize: cua.getState });
globalThis.cua = withHints('cua', cua);
