// `tab.playwright`: locators and waits. A locator is a list of steps, which the page follows at each use.
import { Error, Promise, RegExp, String, TypeError, WeakMap, performance, stringify } from '../builtins.js';
import { addTimer, call } from '../cells.js';
import { addMethods, only, plain, withHints } from '../cua.js';
import { URL } from '../globals.js';
import { inspect } from '../inspect.js';
import { functionSource } from '../rejections.js';
import { lacking } from './tabs.js';

const LOCATOR_MS = 5000;
const WAIT_MS = 20000;
const POLL_MS = 50;

/**
 * @typedef {{by: string, [more: string]: unknown}} Step The page script's `Step` type lists the kinds.
 * @typedef {{timeout?: number, timeoutMs?: number}} Timeout
 * @typedef {Timeout & {button?: string, clickCount?: number, modifiers?: string[], delay?: number, trial?: boolean}} ClickOptions
 * @typedef {{hasText?: unknown, hasNotText?: unknown, has?: object, hasNot?: object, visible?: boolean}} Filter
 * @typedef {string | RegExp | ((url: URL) => boolean)} UrlPattern
 * @typedef {Timeout & {waitUntil?: string, url?: UrlPattern}} NavigationOptions
 * @typedef {{url: string, navigations: number}} TabInfo
 */

/** @type {WeakMap<object, Step[]>} */
const locatorSteps = new WeakMap();

/** @param {Timeout | undefined} options @param {number} usual */
const timeoutOf = (options, usual) => options?.timeoutMs ?? options?.timeout ?? usual;
// Playwright itself ignores `noWaitAfter`.
const WAITING = ['timeout', 'timeoutMs', 'noWaitAfter'];
const STATES = ['checked', 'disabled', 'expanded', 'pressed', 'selected'];
/** @param {number} ms */
const pause = ms => new Promise(done => addTimer(false, done, ms, []));
/**
 * The rewrite renames a cell's functions. One gets its own name back here, so that it can call itself in a page.
 * @param {Function} script
 */
const sourceOf = script => functionSource.call(script).replace(/^((?:async\s+)?function[\s*]+)__cu_/, '$1');
/** @param {string | Function} script */
const scriptOf = script => (typeof script === 'function' ? `(${sourceOf(script)})` : script);

/** @param {unknown} text */
function textPattern(text) {
  if (text instanceof RegExp) return { source: text.source, flags: text.flags };
  if (text !== undefined && typeof text !== 'string') throw new TypeError(`text must be a string or a RegExp, not ${inspect(text)}`);
  return text;
}

/** @param {object | undefined} locator */
function stepsOf(locator) {
  if (locator === undefined) return undefined;
  if (!locatorSteps.has(locator)) throw new TypeError(`${inspect(locator)} is not a locator`);
  return locatorSteps.get(locator);
}

/** @param {Filter} filter */
function filterStep(filter) {
  const { hasText, hasNotText, has, hasNot, visible } = only(filter, 'hasText', 'hasNotText', 'has', 'hasNot', 'visible');
  return { by: 'filter', hasText: textPattern(hasText), hasNotText: textPattern(hasNotText), has: stepsOf(has), hasNot: stepsOf(hasNot), visible };
}

/**
 * The methods that make a locator, which a page, a frame and a locator all have.
 * @param {string} id @param {Step[]} steps @param {string} label @returns {object}
 */
function finders(id, steps, label) {
  /** @param {string} method @param {unknown[]} args */
  const name = (method, ...args) => `${label ? `${label}.` : ''}${method}(${args.filter(each => each !== undefined).map(each => (typeof each === 'string' ? stringify(each) : inspect(each))).join(', ')})`;
  /** @param {string} method @param {Step} step */
  const byText = (method, step) => (/** @type {string} */ text, /** @type {{exact?: boolean}=} */ options) =>
    makeLocator(id, [...steps, { ...step, text: textPattern(text ?? null), exact: only(options, ...(step.exact ? [] : ['exact']))?.exact ?? step.exact }], name(method, text));
  return {
    /** @param {unknown} selector @param {Filter} [options] */
    locator: (selector, options) =>
      makeLocator(id, [...steps, { by: 'css', selector: String(selector) }, ...(options ? [filterStep(options)] : [])], name('locator', selector)),
    /** @param {unknown} role @param {{name?: unknown}} [options] */
    getByRole: (role, options) =>
      makeLocator(id, [...steps, { ...only(options, 'name', 'exact', 'level', 'includeHidden', ...STATES), by: 'role', role, name: textPattern(options?.name) }], name('getByRole', role, options)),
    getByText: byText('getByText', { by: 'text' }),
    getByLabel: byText('getByLabel', { by: 'label' }),
    getByPlaceholder: byText('getByPlaceholder', { by: 'attribute', name: 'placeholder' }),
    getByAltText: byText('getByAltText', { by: 'attribute', name: 'alt' }),
    getByTitle: byText('getByTitle', { by: 'attribute', name: 'title' }),
    getByTestId: byText('getByTestId', { by: 'attribute', name: 'data-testid', exact: true }),
    /** @param {unknown} selector */
    frameLocator: selector => withHints('frameLocator', addMethods({},
      finders(id, [...steps, { by: 'css', selector: String(selector) }, { by: 'frame' }], name('frameLocator', selector)))),
  };
}

/** @param {string} id @param {Step[]} steps @param {string} label @returns {object} */
function makeLocator(id, steps, label) {
  /** @param {Step} step @param {string} words */
  const next = (step, words) => makeLocator(id, [...steps, step], `${label}.${words}`);
  /** @param {number} place */
  const nth = place => next({ by: 'nth', place }, `nth(${place})`);
  /** @param {string} property @param {string} [argument] */
  const all = (property, argument) => call('locator.query', id, steps, property, argument);
  /** @param {Timeout | undefined} options @param {object} [wanted] @param {string[]} alsoKnown */
  const one = (options, wanted, ...alsoKnown) =>
    call('locator.queryOne', id, steps, label, timeoutOf(only(options, ...WAITING, ...alsoKnown), LOCATOR_MS), wanted);
  /** @param {string} property */
  const read = property => async (/** @type {Timeout=} */ options) => one(options, { property });
  /** @param {string} method @param {string} need */
  const act = (method, need) => async (/** @type {unknown} */ value, /** @type {Timeout=} */ options) => call(method, id, await one(options, { need }), value);
  /** @param {number} usualCount */
  const clicker = usualCount => async (/** @type {ClickOptions=} */ options) => {
    const index = await one(options, { need: 'pointer' }, 'button', 'clickCount', 'modifiers', 'delay', 'trial');
    const { button, clickCount = usualCount, modifiers, delay, trial } = options ?? {};
    if (!trial) await call('tab.click', id, index, { mouseButton: button, clickCount, key: modifiers?.join('+'), durationMs: delay });
  };
  const isVisible = async (/** @type {Timeout=} */ options) => {
    only(options, ...WAITING);
    const shown = await all('visible');
    return shown.length > 1 ? one({}, { property: 'visible' }) : shown[0] === true;
  };
  /** @param {boolean} checked @param {Timeout} [options] */
  async function setChecked(checked, options) {
    if (await read('checked')(options) !== checked) await clicker(1)(options);
    if (await read('checked')(options) !== checked) throw new Error(`${label} was clicked, but is still ${checked ? 'unchecked' : 'checked'}`);
  }
  const locator = withHints('locator', addMethods({ description: label }, {
    ...finders(id, steps, label),
    first: plain(() => nth(0)),
    last: plain(() => nth(-1)),
    nth,
    /** @param {Filter} options */
    filter: options => next(filterStep(options), 'filter(…)'),
    /** @param {object} other */
    and: other => next({ by: 'and', steps: stepsOf(other) }, 'and(…)'),
    /** @param {object} other */
    or: other => next({ by: 'or', steps: stepsOf(other) }, 'or(…)'),
    click: clicker(1),
    dblclick: clicker(2),
    /** @param {Timeout} [options] */
    hover: async options => call('tab.hover', id, await one(options, { need: 'hover' })),
    /** @param {{index(options?: Timeout): Promise<number>}} other @param {Timeout} [options] */
    dragTo: async (other, options) => call('tab.drag', id, await one(options, { need: 'hover' }), await other.index(options)),
    /** @param {Timeout} [options] */
    scrollIntoViewIfNeeded: async options => call('tab.scrollBy', id, { index: await one(options) }),
    /** @param {unknown} value @param {Timeout} [options] */
    fill: async (value, options) => call('tab.setValue', id, await one(options, { need: 'ready' }), value, { pick: false }),
    /** @param {Timeout} [options] */
    clear: options => act('tab.setValue', 'ready')('', options),
    type: act('tab.typeText', 'ready'),
    pressSequentially: act('tab.typeText', 'ready'),
    press: act('tab.pressKey', 'ready'),
    setInputFiles: act('tab.upload', 'attached'),
    /** @param {unknown} choices @param {Timeout} [options] */
    selectOption: (choices, options) => act('tab.selectOption', 'ready')([choices].flat(), options),
    setChecked,
    /** @param {Timeout} [options] */
    check: options => setChecked(true, options),
    /** @param {Timeout} [options] */
    uncheck: options => setChecked(false, options),
    /** @param {Timeout & {state?: string}} [options] */
    waitFor: options => call('locator.waitFor', id, steps, label, timeoutOf(only(options, ...WAITING, 'state'), WAIT_MS), options?.state),
    count: plain(async () => (await all('count')).length),
    all: plain(async () => (await all('count')).map((/** @type {unknown} */ _, /** @type {number} */ place) => nth(place))),
    allTextContents: plain(() => all('textContent')),
    allInnerTexts: plain(() => all('innerText')),
    index: read('index'),
    innerText: read('innerText'),
    textContent: read('textContent'),
    inputValue: read('value'),
    isChecked: read('checked'),
    isEnabled: read('enabled'),
    isVisible,
    /** @param {unknown} argument @param {Timeout} [options] */
    getAttribute: async (argument, options) => await one(options, { property: 'attribute', argument }) ?? null,
    /** @param {string | Function} script @param {unknown} argument @param {Timeout} [options] */
    evaluate: async (script, argument, options) => call('playwright.evaluate', id, scriptOf(script), argument, await one(options)),
    /** @param {string | Function} script @param {unknown} argument */
    evaluateAll: async (script, argument) => call('playwright.evaluate', id, scriptOf(script), argument, await all('index')),
    downloadMedia: lacking('locator.downloadMedia', 'Click a download link, with tab.playwright.waitForEvent("download").'),
  }));
  locatorSteps.set(locator, steps);
  return locator;
}

/** @param {UrlPattern} wanted */
function urlTest(wanted) {
  if (typeof wanted === 'function') return (/** @type {string} */ url) => wanted(new URL(url));
  /** @param {string} text */
  const glob = text => text.replace(/[\\^$.+?()[\]{}|]/g, '\\$&').replace(/\*\*|\*/g, stars => (stars === '*' ? '[^/]*' : '.*'));
  const pattern = wanted instanceof RegExp ? wanted : new RegExp(`^${glob(String(wanted))}/?$`);
  return (/** @type {string} */ url) => url.search(pattern) >= 0;
}

/** @param {string} id */
export function makePlaywright(id) {
  /** @param {(page: TabInfo) => boolean} isThere @param {string} what @param {NavigationOptions} [options] */
  async function waitUntil(isThere, what, options) {
    const limit = timeoutOf(options, WAIT_MS), deadline = performance.now() + limit;
    for (let page; !isThere((page = await call('tab.info', id))); await pause(POLL_MS)) {
      if (performance.now() > deadline) throw new Error(`gave up on ${what} after ${limit / 1000} s: the tab is at ${page.url.slice(0, 500)}`);
    }
    await call('playwright.waitForLoadState', id, options?.waitUntil ?? 'domcontentloaded', limit);
  }
  return withHints('tab.playwright', addMethods({}, {
    ...finders(id, [], ''),
    domSnapshot: plain(() => call('tab.getAXState', id, { whole: true, emit: false })),
    /** @param {string | Function} script @param {unknown} argument */
    evaluate: (script, argument) => call('playwright.evaluate', id, scriptOf(script), argument),
    waitForTimeout: pause,
    /** @param {string | Timeout & {state?: string}} [state] @param {Timeout} [options] */
    async waitForLoadState(state, options) {
      const wanted = only(typeof state === 'object' ? state : { ...options, state }, ...WAITING, 'state');
      await call('playwright.waitForLoadState', id, wanted.state ?? 'load', timeoutOf(wanted, WAIT_MS));
    },
    /** @param {UrlPattern} url @param {NavigationOptions} [options] */
    waitForURL: (url, options) => waitUntil(page => urlTest(url)(page.url), `the URL ${url}`, only(options, ...WAITING, 'waitUntil')),
    /** @param {() => unknown} action @param {NavigationOptions} [options] */
    async expectNavigation(action, options) {
      only(options, ...WAITING, 'waitUntil', 'url');
      const before = await call('tab.info', id), result = await action();
      /** @param {TabInfo} page */
      const fits = page => page.navigations > before.navigations && (options?.url === undefined || urlTest(options.url)(page.url));
      await waitUntil(fits, 'a navigation', options);
      return result;
    },
    /** @param {string} event @param {Timeout} [options] */
    async waitForEvent(event, options) {
      const timeout = timeoutOf(only(options, ...WAITING), WAIT_MS);
      if (event === 'download') {
        const { path, name } = await call('playwright.waitForDownload', id, timeout);
        return addMethods({}, { path: () => path, suggestedFilename: () => name });
      }
      if (event !== 'filechooser') throw new Error(`waitForEvent takes "download" or "filechooser", not ${inspect(event)}. Dialogs and new tabs are reported as they open.`);
      const isMultiple = await call('playwright.waitForFileChooser', id, timeout);
      return addMethods({}, { isMultiple: () => isMultiple, setFiles: (/** @type {unknown} */ paths) => call('tab.upload', id, null, paths) });
    },
  }));
}
