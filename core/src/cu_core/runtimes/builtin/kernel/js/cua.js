// The `cua` object. It is a thin pipe: arguments are checked, and approvals asked for, outside the kernel.
import { Object, Proxy, Set, Uint8Array } from './builtins.js';
import { call } from './cells.js';
import { unavailable } from './globals.js';

// Reading a member that does not exist gives a function that says what does.
const PROBED = new Set(['then', 'toJSON', 'bytes', 'type']);
export function withHints(label, object) {
  return new Proxy(object, {
    get(target, key) {
      if (key in target || typeof key === 'symbol' || PROBED.has(key)) return target[key];
      const members = Object.getOwnPropertyNames(target).join(', ');
      return unavailable(`${label}.${key} does not exist. Use one of: ${members}.`);
    },
  });
}

// Methods that pass their arguments on as they are, after `first`. They are left out when printed.
export function addMethods(object, methods) {
  for (const [name, value] of Object.entries(methods)) Object.defineProperty(object, name, { value, writable: true });
  return object;
}
export const forwarded = (label, names, ...first) =>
  Object.fromEntries(names.map(name => [name, (...args) => call(`${label}.${name}`, ...first, ...args)]));

// What tabs and apps have in common.
export function readers(label, id) {
  const getScreenshot = async options => Uint8Array.fromBase64(await call(`${label}.getScreenshot`, id, options));
  return {
    ...forwarded(label, ['getAXState', 'find'], id),
    getScreenshot,
    getAXStateAndScreenshot: async options =>
      ({ state: await call(`${label}.getAXState`, id, options), screenshot: await getScreenshot(options) }),
  };
}

export const cua = addMethods({}, forwarded('cua', ['getState', 'rewriteDocumentation']));
addMethods(cua, { initialize: cua.getState });
globalThis.cua = withHints('cua', cua);
