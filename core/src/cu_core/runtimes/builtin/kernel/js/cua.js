// The `cua` object. It is a thin pipe: arguments are checked, and approvals asked for, outside the kernel.
import { Object, Proxy, Reflect, Set, Uint8Array } from './builtins.js';
import { call } from './cells.js';
import { unavailable } from './globals.js';

// `await`, JSON and the kernel itself test for these members, so they must stay undefined.
const PROBED = new Set(['then', 'toJSON', 'bytes', 'type']);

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
 * The methods are not enumerable, so that printing the object leaves them out.
 * @template {object} T
 * @template {object} Methods
 * @param {T} object @param {Methods} methods
 */
export function addMethods(object, methods) {
  for (const [name, value] of Object.entries(methods)) Object.defineProperty(object, name, { value, writable: true });
  return /** @type {T & Methods} */ (object);
}

/**
 * Makes methods that pass their arguments to the runtime as they are, after `first`.
 * @param {string} label @param {string[]} names @param {unknown[]} first
 */
export const forwarded = (label, names, ...first) =>
  Object.fromEntries(names.map(name => [name, (/** @type {unknown[]} */ ...args) => call(`${label}.${name}`, ...first, ...args)]));

/**
 * The methods for reading that both tabs and apps have.
 * @param {string} label @param {unknown} id
 */
export function readers(label, id) {
  /** @param {object} [options] */
  const getScreenshot = async options => Uint8Array.fromBase64(await call(`${label}.getScreenshot`, id, options));
  return {
    ...forwarded(label, ['getAXState', 'find'], id),
    getScreenshot,
    /** @param {object} [options] */
    getAXStateAndScreenshot: async options =>
      ({ state: await call(`${label}.getAXState`, id, options), screenshot: await getScreenshot(options) }),
  };
}

export const cua = addMethods({}, forwarded('cua', ['getState', 'rewriteDocumentation']));
addMethods(cua, { initialize: cua.getState });
globalThis.cua = withHints('cua', cua);
