// A page's `context()`: the tab, those that it opened, and those made with `newPage`. They all share the browser's profile.
import { Promise, TypeError } from '../../builtins.js';
import { call, callNow } from '../../cells.js';
import { only } from '../../cua.js';
import { WAITING, WAIT_MS, finishClass, stateOf, timeoutOf } from './basics.js';
import { nextEvent } from './events.js';
import { addCookie } from './fetching.js';
import { pageOf } from './page.js';

/** @returns {string[]} */
export const openTabIds = () => callNow('cua.listTabs', { emit: false }).map((/** @type {{id: string}} */ tab) => tab.id);

/** @param {TabState} tab @returns {BrowserContext} */
export function contextOf(tab) {
  const opener = tab.context ? null : callNow('playwright.counts', tab.id).opener;
  return (tab.context ??= opener && openTabIds().includes(opener) ? contextOf(stateOf(opener)) : new BrowserContext(tab.id));
}

/** @param {string} event */
const pageEventFor = event => (event === 'page' ? 'popup' : event);

class BrowserContext {
  #ids;
  /** @param {string} id */
  constructor(id) { this.#ids = [id]; }
  /** @returns {any[]} */
  pages() {
    const open = openTabIds();
    this.#ids = this.#ids.filter(id => open.includes(id));
    for (const id of this.#ids) {
      stateOf(id).context = this;
      this.#ids.push(...callNow('playwright.counts', id).popups.filter((/** @type {string} */ each) => !this.#ids.includes(each)));
    }
    return this.#ids.map(pageOf);
  }
  async newPage() {
    this.pages();
    const id = await call('browser.tabs.new');
    this.#ids.push(id);
    stateOf(id).context = this;
    return pageOf(id);
  }
  /** @param {string} event @param {Function} callback */
  on(event, callback) { return this.pages().forEach(page => page.on(pageEventFor(event), callback)), this; }
  /** @param {string} event @param {Function} callback */
  off(event, callback) { return this.pages().forEach(page => page.off(pageEventFor(event), callback)), this; }
  /** @param {string} event @param {Function} callback */
  once(event, callback) {
    /** @param {unknown} subject */
    const first = subject => (this.off(event, first), callback(subject));
    return this.on(event, first);
  }
  /** @param {string} event @param {EventOptions | EventOptions['predicate']} [options] */
  async waitForEvent(event, options) {
    if (event !== 'page') throw new TypeError('a context waits only for "page". Use the page\'s own waitForEvent.');
    const wanted = typeof options === 'function' ? { predicate: options } : only(options, ...WAITING, 'predicate');
    const tabs = (this.pages(), this.#ids.map(stateOf));
    return nextEvent(tabs, 'popup', wanted?.predicate, timeoutOf(tabs[0], wanted, WAIT_MS), 'a new page');
  }
  /** @param {number} ms */
  setDefaultTimeout(ms) { for (const page of this.pages()) page.setDefaultTimeout(ms); }
  /** @param {number} ms */
  setDefaultNavigationTimeout(ms) { for (const page of this.pages()) page.setDefaultNavigationTimeout(ms); }
  /** @param {boolean} offline */
  async setOffline(offline) { for (const page of this.pages()) await call('playwright.setOffline', page.id, offline); }
  /** @param {unknown[]} args */
  async route(...args) { for (const page of this.pages()) await page.route(...args); }
  /** @param {unknown[]} args */
  async unroute(...args) { for (const page of this.pages()) await page.unroute(...args); }
  async unrouteAll() { await this.unroute(); }
  async cookies() { return call('playwright.cookies', this.pages()[0].id); }
  /** @param {object[]} cookies */
  async addCookies(cookies) { for (const cookie of cookies) await addCookie(this.pages()[0], cookie); }
  /** @param {unknown[]} args */
  async addInitScript(...args) { for (const page of this.pages()) await page.addInitScript(...args); }
  get request() { return this.pages()[0].request; }
  async close() { await Promise.all(this.pages().map(page => page.close())); }
}
finishClass(BrowserContext, 'context', {
  'clearCookies storageState setStorageState': 'Sign in and out through the page. evaluate() reaches document.cookie and localStorage.',
  'grantPermissions clearPermissions setGeolocation': 'Only the user can grant a permission.',
  setHTTPCredentials: 'Use tab.authenticate(username, password).',
  'browser newCDPSession tracing clock exposeFunction exposeBinding setExtraHTTPHeaders': 'Use the page\'s own methods.',
});
