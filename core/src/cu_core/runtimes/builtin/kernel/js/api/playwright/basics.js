// What the parts of `tab.playwright` share: each tab's state, time limits, patterns and the making of classes.
import { Error, Map, Object, Promise, Proxy, Reflect, RegExp, Set, String, TypeError, performance, stringify } from '../../builtins.js';
import { afterWaiting } from '../../cells.js';
import { AsyncFunction, PROBED } from '../../cua.js';
import { URL, unavailable } from '../../globals.js';
import { inspect } from '../../inspect.js';
import { caught, watch } from '../../rejections.js';
import { lacking } from '../tabs.js';

export const LOCATOR_MS = 5000;
export const WAIT_MS = 20000;
const LONGEST_MS = 600000;
const POLL_MS = 50;
// Playwright itself ignores `noWaitAfter`.
export const WAITING = ['timeout', 'timeoutMs', 'noWaitAfter'];

/** @type {Map<string, TabState>} */
const tabStates = new Map();
/** @param {string} id @returns {TabState} */
export function stateOf(id) {
  if (!tabStates.has(id)) {
    tabStates.set(id, { id, listeners: [], cursor: 0, edition: 0, claimed: new Set(), claimedUpTo: {}, answering: new Set(), dialogs: 0, frames: new Map(), requests: new Map(), routes: [] });
  }
  return /** @type {TabState} */ (tabStates.get(id));
}

/** As in Playwright, 0 is no limit. @param {TabState} tab @param {Timeout | undefined} options @param {number} usual */
export const timeoutOf = (tab, options, usual) => (options?.timeoutMs ?? options?.timeout ?? tab.timeout ?? usual) || LONGEST_MS;

/** @param {string} what @param {number} ms @param {string} [why] */
export const timedOut = (what, ms, why) =>
  Object.assign(new Error(`gave up on ${what} after ${ms / 1000} s${why ? `: ${why}` : ''}`), { name: 'TimeoutError', code: 'timed_out' });

/** @param {number} ms @returns {Promise<void>} */
export const rest = ms => new Promise(done => void afterWaiting(ms, done));

/**
 * Tries until `attempt` gives a result. One that the page's leaving cut short is tried again.
 * @template T @param {string} what @param {number} ms @param {() => Promise<{result: T} | {why: string}>} attempt
 */
export async function poll(what, ms, attempt, intervalMs = POLL_MS) {
  for (const deadline = performance.now() + ms; ; await rest(intervalMs)) {
    const outcome = await attempt().catch(error => {
      if (!/was replaced|gave no result/.test(error?.message)) throw error;
      caught(error);
      return { why: error.message };
    });
    if ('result' in outcome) return outcome.result;
    if (performance.now() > deadline) throw timedOut(what, ms, outcome.why);
  }
}

/** @param {unknown} text */
export function textPattern(text) {
  if (text instanceof RegExp) return { source: text.source, flags: text.flags };
  if (text !== undefined && typeof text !== 'string') throw new TypeError(`text must be a string or a RegExp, not ${inspect(text)}`);
  return text;
}

/** A glob's `*` stops at a slash, `**` does not, and `{a,b}` is either. @param {string} glob */
const globSource = glob => glob.replace(/\\(.)|\/\*\*\/|\*\*+|\*|\{([^{}]*)\}|[^\w]/g, (found, escaped, choices) => {
  if (choices !== undefined) return `(?:${choices.split(',').map(globSource).join('|')})`;
  if (found.includes('*') && !escaped) return { '*': '[^/]*', '/**/': '/(?:.*/)?' }[found] ?? '.*';
  return (escaped ?? found).replace(/[^\w]/, '\\$&');
});

/** A glob that starts with a slash is a path on any site. @param {UrlPattern} wanted @returns {(url: string) => unknown} */
export function urlTest(wanted) {
  if (typeof wanted === 'function') return url => wanted(new URL(url));
  if (!(wanted instanceof RegExp) && typeof wanted !== 'string') throw new TypeError(`an address is a glob, a RegExp or a function, not ${inspect(wanted)}`);
  const pattern = wanted instanceof RegExp ? wanted : new RegExp(`^${wanted.startsWith('/') ? '\\w+://[^/]*' : ''}${globSource(wanted)}/?$`);
  return url => url.search(pattern) >= 0;
}

/** How a call is named in an error. @param {string} method @param {unknown[]} args */
export const spelled = (method, ...args) =>
  `${method}(${args.filter(each => each !== undefined).map(each => (typeof each === 'string' ? stringify(each) : inspect(each))).join(', ')})`;

/**
 * Gives a class what `addMethods` and `withHints` give an object, without a cost for each instance.
 * @param {Function} type @param {string} label
 * @param {Record<string, string>} [leftOut] What to use in place of Playwright's members, whose names are joined by spaces.
 */
export function finishClass(type, label, leftOut = {}) {
  const { prototype } = type;
  for (const [name, { value }] of Object.entries(Object.getOwnPropertyDescriptors(prototype))) {
    if (!(value instanceof AsyncFunction)) continue;
    Object.defineProperty(prototype, name, { value(/** @type {unknown[]} */ ...args) { return watch(Reflect.apply(/** @type {Function} */ (value), this, args).catch(nameTimeout)); } });
  }
  if (Object.getPrototypeOf(prototype) !== Object.prototype) return void leaveOut(prototype, label, leftOut);
  Object.setPrototypeOf(prototype, new Proxy({}, {
    get(target, key, self) {
      if (key in target || typeof key === 'symbol' || PROBED.has(key)) return Reflect.get(target, key);
      return unavailable(`${self.constructor.label}.${key} does not exist. Use one of: ${membersOf(self).join(', ')}.`);
    },
  }));
  leaveOut(prototype, label, leftOut);
}

/** @param {Error & {code?: string}} error */
function nameTimeout(error) {
  if (error?.code === 'timed_out') error.name = 'TimeoutError';
  throw error;
}

const standIns = new Set();
/** @param {object} prototype @param {string} label @param {Record<string, string>} leftOut */
function leaveOut(prototype, label, leftOut) {
  Object.defineProperty(prototype.constructor, 'label', { value: label });
  for (const [names, instead] of Object.entries(leftOut)) {
    for (const name of names.split(' ')) {
      const value = lacking(`${label}.${name}`, instead);
      standIns.add(value);
      Object.defineProperty(prototype, name, { value, writable: true });
    }
  }
}

/** @param {object} object */
function membersOf(object) {
  const names = [];
  for (let at = Object.getPrototypeOf(object); Object.hasOwn(at, 'constructor'); at = Object.getPrototypeOf(at)) {
    names.unshift(...Object.entries(Object.getOwnPropertyDescriptors(at)).filter(([, { value }]) => !standIns.has(value)).map(([name]) => String(name)));
  }
  return [...new Set(names)].filter(name => name !== 'constructor' && name !== 'toString');
}
