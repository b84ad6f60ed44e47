// Playwright's `expect`, with which a script waits for what it set out to bring about.
import { Array, Error, Math, Object, RegExp, String, TypeError } from '../../builtins.js';
import { addMethods, only, withHints } from '../../cua.js';
import { URL } from '../../globals.js';
import { inspect } from '../../inspect.js';
import { LOCATOR_MS, WAITING, poll, timeoutOf } from './basics.js';
import { Scriptable } from './frames.js';
import { Locator, readAll, scopeOf } from './locators.js';

/** @typedef {Timeout & {ignoreCase?: boolean, useInnerText?: boolean, visible?: boolean, checked?: boolean, enabled?: boolean, attached?: boolean}} ExpectOptions */
/** @typedef {Promise<[holds: boolean | null, found: unknown]>} Verdict Null fails with and without `not`. */

/** @param {unknown} value */
const shownBriefly = value => inspect([value]).slice(1, -1).trim().slice(0, 500);

/** @param {string | null} found @param {unknown} wanted @param {ExpectOptions} options */
function textFits(found, wanted, { ignoreCase }, isPart = false) {
  if (found === null) return false;
  if (wanted instanceof RegExp) return found.search(ignoreCase ? new RegExp(wanted.source, `${wanted.flags.replace('i', '')}i`) : wanted) >= 0;
  const [text, part] = [found, String(wanted)].map(each => (ignoreCase ? each.toLowerCase() : each));
  return isPart ? text.includes(part) : text === part;
}

/** @param {Locator} locator @param {string} property @param {(found: any) => boolean} test @param {string} [argument] @returns {Verdict} */
async function ofOnly(locator, property, test, argument) {
  const found = await readAll(locator, property, argument);
  if (found.length > 1) await locator.index(); // It throws, and lists them.
  return found.length ? [test(found[0]), found[0]] : [null, 'no element'];
}

/** @param {boolean} isPart @returns {(locator: Locator, wanted: unknown, options: ExpectOptions) => Verdict} */
const textMatcher = isPart => async (locator, wanted, options) => {
  /** @param {unknown} text */
  const tidied = text => (typeof text === 'string' ? text.replace(/\s+/g, ' ').trim() : text);
  /** @param {string} text @param {unknown} each */
  const fits = (text, each) => textFits(String(tidied(text)), tidied(each), options, isPart) || (each instanceof RegExp && textFits(text, each, options));
  const property = options.useInnerText ? 'innerText' : 'textContent';
  if (!Array.isArray(wanted)) return ofOnly(locator, property, text => fits(text, wanted));
  const found = await readAll(locator, property);
  const matched = found.reduce((count, text) => count + +(count < wanted.length && fits(text, wanted[count])), 0);
  return [matched === wanted.length && (isPart || found.length === matched), found];
};

/** Each takes the locator or the page, its own arguments and then the options. @type {Record<string, (...args: any[]) => Verdict>} */
const PAGE_MATCHERS = {
  toBeVisible: async (locator, { visible = true }) => locator.isVisible().then((/** @type {boolean} */ is) => [is === visible, is ? 'visible' : 'hidden, or no element']),
  toBeHidden: (locator, options) => PAGE_MATCHERS.toBeVisible(locator, { ...options, visible: false }),
  toBeAttached: async (locator, { attached = true }) => locator.count().then((/** @type {number} */ count) => [count > 0 === attached, count]),
  toBeChecked: (locator, { checked = true }) => ofOnly(locator, 'checked', is => is === checked),
  toBeEnabled: (locator, { enabled = true }) => ofOnly(locator, 'enabled', is => is === enabled),
  toBeDisabled: (locator, options) => PAGE_MATCHERS.toBeEnabled(locator, { ...options, enabled: false }),
  toBeEditable: (locator, { editable = true }) => ofOnly(locator, 'editable', is => is === editable),
  toBeFocused: locator => ofOnly(locator, 'focused', is => is),
  toBeEmpty: locator => ofOnly(locator, 'empty', is => is),
  toBeInViewport: locator => ofOnly(locator, 'inViewport', is => is),
  toHaveText: textMatcher(false),
  toContainText: textMatcher(true),
  toHaveCount: async (locator, wanted) => locator.count().then((/** @type {number} */ count) => [count === wanted, count]),
  toHaveValue: (locator, wanted, options) => ofOnly(locator, 'value', value => textFits(value, wanted, options)),
  toHaveAttribute: (locator, name, wanted, options) => ofOnly(locator, 'attribute', value => textFits(value, wanted ?? /^/, options), name),
  async toHaveClass(locator, wanted, options) {
    if (!Array.isArray(wanted)) return PAGE_MATCHERS.toHaveAttribute(locator, 'class', wanted, options);
    const found = await readAll(locator, 'attribute', 'class');
    return [found.length === wanted.length && found.every((each, place) => textFits(each ?? '', wanted[place], options)), found];
  },
  toContainClass: (locator, wanted) => ofOnly(locator, 'attribute', value => wanted.split(/\s+/).every((/** @type {string} */ each) => value?.split(/\s+/).includes(each)), 'class'),
  toHaveId: (locator, wanted, options) => PAGE_MATCHERS.toHaveAttribute(locator, 'id', wanted, options),
  toHaveCSS: (locator, name, wanted, options) => ofOnly(locator, 'style', value => textFits(value, wanted, options), name),
  toHaveTitle: async (page, wanted, options) => page.title().then((/** @type {string} */ title) => [textFits(title, wanted, options), title]),
  async toHaveURL(page, wanted, options) {
    const url = page.url();
    return [typeof wanted === 'function' ? wanted(new URL(url)) : textFits(url, typeof wanted === 'string' ? String(new URL(wanted, url)) : wanted, options), url];
  },
};

/** @param {any} one @param {any} other @returns {boolean} */
function isSameValue(one, other, isPart = false) {
  if (typeof one !== 'object' || typeof other !== 'object' || !one || !other) return Object.is(one, other);
  if (Array.isArray(one) !== Array.isArray(other) || (Array.isArray(one) && one.length !== other.length)) return false;
  if (!Object.keys(other).length && !isPart && inspect(one) !== inspect(other)) return false;
  return [...Object.keys(other), ...(isPart ? [] : Object.keys(one))].every(key => isSameValue(one[key], other[key], isPart));
}

/** @type {Record<string, (value: any, ...wanted: any[]) => boolean>} */
const VALUE_MATCHERS = {
  toBe: Object.is,
  toEqual: (value, wanted) => isSameValue(value, wanted),
  toStrictEqual: (value, wanted) => isSameValue(value, wanted),
  toMatchObject: (value, wanted) => isSameValue(value, wanted, true),
  toBeTruthy: value => !!value,
  toBeFalsy: value => !value,
  toBeNull: value => value === null,
  toBeDefined: value => value !== undefined,
  toBeUndefined: value => value === undefined,
  toContain: (value, wanted) => value.includes(wanted),
  toMatch: (value, wanted) => textFits(value, wanted, {}, true),
  toHaveLength: (value, wanted) => value.length === wanted,
  toBeGreaterThan: (value, wanted) => value > wanted,
  toBeGreaterThanOrEqual: (value, wanted) => value >= wanted,
  toBeLessThan: (value, wanted) => value < wanted,
  toBeLessThanOrEqual: (value, wanted) => value <= wanted,
  toBeCloseTo: (value, wanted, digits = 2) => Math.abs(value - wanted) < 10 ** -digits / 2,
};

/** @param {string} what @param {Function} check It throws until then. @param {Timeout} [options] */
const untilItHolds = (what, check, options) => poll(what, only(options, ...WAITING, 'intervals', 'message')?.timeout ?? LOCATOR_MS, () =>
  (async () => check())().then(() => ({ result: undefined }), error => ({ why: String(error?.message) })));

/** @param {unknown} subject @param {boolean} isNot @param {string} note */
function matchersFor(subject, isNot, note) {
  /** @param {string} name @param {unknown[]} wanted */
  const words = (name, wanted) => `${note && `${note}: `}expect(${subject instanceof Locator ? subject : subject instanceof Scriptable ? 'page' : shownBriefly(subject)})${isNot ? '.not' : ''}.${name}(${wanted.map(shownBriefly).join(', ')})`;
  if (typeof subject === 'function') return [['toPass', async (/** @type {Timeout=} */ options) => untilItHolds('toPass', subject, options)]];
  if (!(subject instanceof Locator || subject instanceof Scriptable)) {
    return Object.entries(VALUE_MATCHERS).map(([name, holds]) => [name, (/** @type {unknown[]} */ ...wanted) => {
      if (holds(subject, ...wanted) === isNot) throw new Error(`${words(name, wanted)} does not hold`);
    }]);
  }
  return Object.entries(PAGE_MATCHERS).map(([name, judge]) => [name, async (/** @type {any[]} */ ...given) => {
    if (/Title|URL/.test(name) === subject instanceof Locator) throw new TypeError(`${name} is for a ${subject instanceof Locator ? 'page' : 'locator'}`);
    const options = given.at(-1)?.constructor === Object ? given.pop() : {};
    only(options, ...WAITING, 'ignoreCase', 'useInnerText', 'visible', 'checked', 'enabled', 'editable', 'attached');
    await poll(words(name, given), timeoutOf(scopeOf(subject).tab, options, LOCATOR_MS), async () => {
      const [holds, found] = await judge(subject, ...[given[0], given[1]].slice(0, name.startsWith('toBe') ? 0 : /Attribute|CSS/.test(name) ? 2 : 1), options);
      return holds === !isNot ? { result: null } : { why: `found ${shownBriefly(found)}` };
    });
  }]);
}

/** @param {unknown} subject */
function expect(subject, note = '') {
  /** @param {boolean} isNot */
  const made = isNot => addMethods({}, Object.fromEntries(matchersFor(subject, isNot, note)));
  return withHints('expect(…)', addMethods(made(false), { not: withHints('expect(…).not', made(true)) }));
}
/** @param {Function} read @param {Timeout} [options] */
expect.poll = (read, options) => {
  /** @param {boolean} isNot */
  const made = isNot => addMethods({}, Object.fromEntries(Object.keys(VALUE_MATCHERS).map(name => [name, async (/** @type {unknown[]} */ ...wanted) =>
    untilItHolds('expect.poll', async () => Object.fromEntries(matchersFor(await read(), isNot, ''))[name](...wanted), options)])));
  return withHints('expect.poll(…)', addMethods(made(false), { not: made(true) }));
};
Object.assign(globalThis, { expect: withHints('expect', expect) });
