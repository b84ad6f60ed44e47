// `tab.playwright`: a tab as Playwright's `Page`.
import { Object, String, TypeError } from '../../builtins.js';
import { call, callNow, callToWait, warn } from '../../cells.js';
import { addMethods, only, withHints } from '../../cua.js';
import { Buffer, URL } from '../../globals.js';
import { lacking, lastTabId, makeDownload } from '../tabs.js';
import { WAITING, WAIT_MS, finishClass, poll, stateOf, timeoutOf, urlTest } from './basics.js';
import { contextOf, openTabIds } from './contexts.js';
import { addListener, baselineOf, checkEventKind, nextEvent, pageErrorOf, removeListeners } from './events.js';
import { APIRequestContext } from './fetching.js';
import { Scriptable, frameWithId, framesOf, navigationMs } from './frames.js';
import { Keyboard, Mouse } from './input.js';
import { SCREENSHOT_HINTS, giveFiles, takeScreenshot } from './locators.js';
import { trafficOf } from './network.js';
import { printOptions } from './printing.js';
import { addRoute, removeRoutes } from './routes.js';
import { callingSource } from './values.js';

/** @param {string} id @returns {Page} */
export const pageOf = id => (stateOf(id).page ??= new Page(stateOf(id)));

/** It has ended by now. @param {TabState} tab @param {number} ms @param {number} since */
async function downloadAfter(tab, ms, since) {
  const { path, name, url, count } = await callToWait('playwright.waitForDownload', tab.id, ms, since);
  tab.claimedUpTo.downloads = count;
  return withHints('download', addMethods(makeDownload(tab.id, { path, name }), {
    url: () => url,
    page: () => tab.page,
    failure: async () => null,
    saveAs: async () => void warn('saveAs saved nothing, since a cell cannot write files. The download is at its path(), and has text().'),
  }));
}

/** @param {TabState} tab @param {TabEvent} event */
function dialogOf(tab, event) {
  /** @param {boolean} accept @param {string} [text] */
  const answer = (accept, text) => (event.answer = call('tab.answerDialog', tab.id, accept, text));
  return withHints('dialog', addMethods({}, {
    type: () => event.type,
    message: () => event.message,
    defaultValue: () => event.default,
    page: () => tab.page,
    /** @param {string} [text] */
    accept: text => answer(true, text),
    dismiss: () => answer(false),
  }));
}

/** What an event's listeners are given. @param {TabState} tab @param {TabEvent} event @returns {any} */
export function subjectOf(tab, event) {
  switch (event.kind) {
    case 'dialog': return dialogOf(tab, event);
    case 'download': return downloadAfter(tab, WAIT_MS, event.place);
    case 'route': return event;
    case 'popup': return pageOf(event.tab);
    case 'pageerror': return pageErrorOf(event);
    case 'framenavigated': return frameWithId(tab, event.frame);
    case 'response': return trafficOf(tab, event.exchange).response;
    case 'request': case 'requestfinished': case 'requestfailed': return trafficOf(tab, event.exchange).request;
    case 'console':
      return withHints('message', addMethods({ summary: `${event.type}: ${event.text}` }, {
        type: () => event.type, text: () => event.text, toString: () => event.text, location: () => event.location, page: () => tab.page,
        args: lacking('message.args', 'Use text().'),
      }));
    case 'filechooser':
      return withHints('chooser', addMethods({}, {
        isMultiple: () => event.isMultiple, page: () => tab.page, setFiles: (/** @type {unknown} */ files) => giveFiles(tab.id, null, files),
      }));
    default: return tab.page;
  }
}

/** The response that brought the page, once that has loaded as far as was asked. @param {TabState} tab @param {NavigationOptions} [options] */
async function arrival(tab, options) {
  if (options?.waitUntil === 'networkidle') await tab.page.waitForLoadState(options.waitUntil, { timeout: navigationMs(tab, options) });
  const exchange = await call('playwright.response', tab.id);
  return exchange ? trafficOf(tab, exchange).response : null;
}

/** @param {TabState} tab @param {Promise<unknown>} step @param {NavigationOptions} [options] */
const afterHistoryStep = (tab, step, options) => step.then(() => arrival(tab, options), error => {
  if (!/has no page to go/.test(error.message)) throw error;
  warn('the tab stayed where it was, since its history ends there.');
  return null;
});

/** @param {TabState} tab @param {number} count @param {NavigationOptions} [options] */
async function navigationAfter(tab, count, options) {
  const ms = navigationMs(tab, options), fits = options?.url === undefined ? () => true : urlTest(options.url);
  tab.claimedUpTo.navigations = await poll('a navigation', ms, async () => {
    const { url, navigations } = await callToWait('tab.info', tab.id);
    return navigations > count && await fits(url) ? { result: navigations } : { why: `the tab is at ${url.slice(0, 500)}` };
  });
  await tab.page.waitForLoadState(options?.waitUntil ?? 'domcontentloaded', { timeout: ms });
}

/** @param {TabState} tab @param {string} kind @param {UrlPattern} wanted @param {Timeout} [options] */
function nextTraffic(tab, kind, wanted, options) {
  const fitsUrl = typeof wanted === 'function' ? null : urlTest(wanted), ms = timeoutOf(tab, only(options, ...WAITING), WAIT_MS);
  return nextEvent([tab], kind, fitsUrl ? each => fitsUrl(each.url()) : /** @type {any} */ (wanted), ms, `a ${kind}${fitsUrl ? ` for ${wanted}` : ''}`);
}

/** @param {TabState} tab @param {string} kind */
const pastEvents = async (tab, kind) => (await call('playwright.events', tab.id, 0, [kind], 0)).events.map((/** @type {TabEvent} */ each) => subjectOf(tab, each));

class Page extends Scriptable {
  #tab;
  #keyboard;
  #mouse;
  /** @param {TabState} tab */
  constructor(tab) {
    super({ tab, steps: [], label: '' });
    this.#tab = tab;
    this.#keyboard = new Keyboard(tab);
    this.#mouse = new Mouse(tab);
    this.id = tab.id;
  }
  get keyboard() { return this.#keyboard; }
  get mouse() { return this.#mouse; }
  get request() { return new APIRequestContext(this.#tab); }
  context() { return contextOf(this.#tab); }
  /** @returns {string} */
  url() { return callNow('playwright.url', this.id); }
  async title() { return (await call('tab.info', this.id)).title; }
  viewportSize() { return callNow('playwright.viewportSize', this.id); }
  /** @param {{}} [options] */
  async domSnapshot(options) { return only(options), call('tab.getAXState', this.id, { whole: true, emit: false }); }
  /** @param {Timeout & {mode?: string}} [options] */
  async ariaSnapshot(options) {
    const { mode, ...waiting } = options ?? {};
    return mode === 'ai' ? this.domSnapshot() : this.locator('xpath=/*/body').ariaSnapshot(waiting);
  }
  /** @param {ScreenshotOptions} [options] */
  async screenshot(options) { return takeScreenshot(this.id, null, only(options, 'fullPage', 'clip', ...SCREENSHOT_HINTS, ...WAITING)); }
  /** @param {number} ms */
  setDefaultTimeout(ms) { this.#tab.timeout = ms; }
  /** @param {number} ms */
  setDefaultNavigationTimeout(ms) { this.#tab.navigationTimeout = ms; }

  /** @param {string} url @param {NavigationOptions} [options] */
  async goto(url, options) {
    only(options, ...WAITING, 'waitUntil');
    await call('tab.goto', this.id, /^(\.{0,2}\/(?!\/)|[?#])/.test(url) ? String(new URL(url, this.url())) : url && String(url));
    return arrival(this.#tab, options);
  }
  /** @param {NavigationOptions} [options] */
  async reload(options) { return only(options, ...WAITING, 'waitUntil'), await call('tab.reload', this.id), arrival(this.#tab, options); }
  /** @param {NavigationOptions} [options] */
  async goBack(options) { return only(options, ...WAITING, 'waitUntil'), afterHistoryStep(this.#tab, call('tab.back', this.id), options); }
  /** @param {NavigationOptions} [options] */
  async goForward(options) { return only(options, ...WAITING, 'waitUntil'), afterHistoryStep(this.#tab, call('tab.forward', this.id), options); }
  async close() { if (!this.isClosed()) await call('tab.close', this.id); }
  isClosed() { return !openTabIds().includes(this.id); }
  // Every tab that an agent uses runs and paints as if it were in front.
  async bringToFront() {}
  async opener() {
    const { opener } = await call('playwright.counts', this.id);
    return opener && openTabIds().includes(opener) ? pageOf(opener) : null;
  }

  /** @param {{width: number, height: number}} size */
  async setViewportSize(size) { await call('playwright.setViewportSize', this.id, only(size, 'width', 'height')?.width, size?.height); }
  /** @param {Record<string, string | null>} [options] */
  async emulateMedia(options) {
    await call('playwright.emulateMedia', this.id, Object.fromEntries(Object.entries(options ?? {}).map(([name, value]) => [name, value === null ? '' : value])));
  }
  /** @param {string | Function | {content: string}} script @param {unknown} [argument] */
  async addInitScript(script, argument) {
    await call('playwright.addInitScript', this.id, typeof script === 'function' ? callingSource(script, argument) : typeof script === 'string' ? script : only(script, 'content').content);
  }
  /** @param {object} [options] */
  async pdf(options) { return Buffer.from(await call('playwright.pdf', this.id, printOptions(options)), 'base64'); }
  /** @param {UrlPattern} url @param {Function} handler @param {{times?: number}} [options] */
  async route(url, handler, options) { await addRoute(this.#tab, url, handler, options); }
  /** @param {UrlPattern} url @param {Function} [handler] */
  async unroute(url, handler) { await removeRoutes(this.#tab, url, handler); }
  async unrouteAll() { await removeRoutes(this.#tab); }

  frames() { return framesOf(this.#tab); }
  mainFrame() { return this.frames()[0]; }
  /** @param {string | {name?: string, url?: UrlPattern}} wanted */
  frame(wanted) {
    const { name, url } = typeof wanted === 'string' ? { name: wanted, url: undefined } : only(wanted, 'name', 'url');
    if (name === undefined && url === undefined) throw new TypeError('frame takes a name, or {url}');
    return framesOf(this.#tab, each => (url === undefined ? each.name === name : urlTest(url)(each.url)))[0] ?? null;
  }

  /** @param {string} kind @param {Function} callback */
  on(kind, callback) { return addListener(this.#tab, { kind: checkEventKind(kind), callback }), this; }
  /** @param {string} kind @param {Function} callback */
  once(kind, callback) { return addListener(this.#tab, { kind: checkEventKind(kind), callback, once: true }), this; }
  /** @param {string} kind @param {Function} callback */
  off(kind, callback) { return removeListeners(this.#tab, each => each.kind === kind && each.callback === callback), this; }
  /** @param {string} kind @param {Function} callback */
  addListener(kind, callback) { return this.on(kind, callback); }
  /** @param {string} kind @param {Function} callback */
  removeListener(kind, callback) { return this.off(kind, callback); }
  /** @param {string} [kind] */
  removeAllListeners(kind) { return removeListeners(this.#tab, each => !each.owner && each.kind !== 'route' && (kind ?? each.kind) === each.kind), this; }
  async consoleMessages() { return pastEvents(this.#tab, 'console'); }
  async pageErrors() { return pastEvents(this.#tab, 'pageerror'); }
  async requests() { return pastEvents(this.#tab, 'request'); }

  /** @param {string} kind @param {EventOptions | EventOptions['predicate']} [options] */
  async waitForEvent(kind, options) {
    const wanted = typeof options === 'function' ? { predicate: options } : only(options, ...WAITING, 'predicate'), tab = this.#tab;
    const ms = timeoutOf(tab, wanted, WAIT_MS);
    if (kind === 'download' && !wanted?.predicate) return downloadAfter(tab, ms, await baselineOf(tab, 'downloads'));
    return nextEvent([tab], checkEventKind(kind), wanted?.predicate, ms, `the event "${kind}"`);
  }
  /** @param {UrlPattern} wanted @param {Timeout} [options] */
  async waitForRequest(wanted, options) { return nextTraffic(this.#tab, 'request', wanted, options); }
  /** @param {UrlPattern} wanted @param {Timeout} [options] */
  async waitForResponse(wanted, options) { return nextTraffic(this.#tab, 'response', wanted, options); }
  /** @param {NavigationOptions} [options] */
  async waitForNavigation(options) {
    only(options, ...WAITING, 'waitUntil', 'url');
    await navigationAfter(this.#tab, await baselineOf(this.#tab, 'navigations'), options);
    return arrival(this.#tab);
  }
  /** @param {() => unknown} action @param {NavigationOptions} [options] */
  async expectNavigation(action, options) {
    only(options, ...WAITING, 'waitUntil', 'url');
    const { navigations } = await call('tab.info', this.id), result = await action();
    await navigationAfter(this.#tab, navigations, options);
    return result;
  }
}
finishClass(Page, 'tab.playwright', {
  'exposeFunction exposeBinding clock': 'Use addInitScript() or evaluate(), and on("console") to hear from the page.',
  accessibility: 'Use ariaSnapshot(), or tab.getAXState().',
  ariaSnapshotJSON: 'Use ariaSnapshot().',
  'setExtraHTTPHeaders routeFromHAR routeWebSocket': 'Use route(url, route => route.continue({headers})), or fulfill.',
  touchscreen: 'Use mouse.',
  'addLocatorHandler removeLocatorHandler': 'A click names what covers its target. Close that first.',
  'clearConsoleMessages clearPageErrors': 'Use tab.dev.logs({clear: true}), or on("console").',
  'coverage video workers pause pickLocator requestGC': 'Use screenshot(), on("console") and tab.dev.',
});

// Scripts from memory take `page` for granted. Until a cell gives it a value, it is the tab that was last opened or got.
Object.defineProperty(globalThis, 'page', {
  configurable: true,
  get: () => (lastTabId ? pageOf(lastTabId) : lacking('page', 'Open a tab first: const tab = await cua.createBrowserTab("chrome", url).')),
  set: value => void Object.defineProperty(globalThis, 'page', { value, writable: true, enumerable: true, configurable: true }),
});
