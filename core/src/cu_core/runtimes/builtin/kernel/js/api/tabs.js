// The browser half of `cua`.
import { Proxy } from '../builtins.js';
import { call } from '../cells.js';
import { addMethods, callOperation, cua, forwarded, makers, methodsOf, only, plain, withHints } from '../cua.js';
import { unavailable } from '../globals.js';
import { pageOf } from './playwright/page.js';

const UNPRINTED = { emit: false };
/** @type {string | undefined} */
export let lastTabId;

/**
 * Stands in for a member that only other runtimes have. Calling it, or any method on it, says what to use instead.
 * @param {string} name @param {string} instead
 */
export const lacking = (name, instead) => {
  const refuse = unavailable(`${name} is not available. ${instead}`);
  return new Proxy(refuse, { get: (target, key) => (typeof key === 'symbol' || key === 'then' ? undefined : refuse) });
};

/** @param {string} id @param {{path: string, name: string}} file */
export const makeDownload = (id, { path, name }) => addMethods({}, {
  path: () => path,
  suggestedFilename: () => name,
  /** @param {object} [options] */
  text: options => call('download.text', id, path, options),
});

/** @param {string} id */
function makeTab(id) {
  lastTabId = id;
  return withHints('tab', addMethods({ id }, {
    ...methodsOf('tab', id),
    title: plain(async () => (await call('tab.info', id)).title),
    url: plain(async () => (await call('tab.info', id)).url),
    /** @param {object} [options] */
    screenshot: options => callOperation('tab.getScreenshot', id, { ...options, ...UNPRINTED }),
    /** @param {object} [options] */
    getDownload: async options => makeDownload(id, await call('tab.getDownload', id, options)),
    async getJsDialog() {
      const dialog = await call('tab.getJsDialog', id);
      return dialog && addMethods(dialog, {
        /** @param {string} [text] */
        accept: text => call('tab.answerDialog', id, true, text),
        dismiss: () => call('tab.answerDialog', id, false),
      });
    },
    dev: withHints('tab.dev', addMethods({}, forwarded('tab.dev', id))),
    tools: withHints('tab.tools', addMethods({}, forwarded('tab.tools', id))),
    playwright: pageOf(id),
    // These ask for a tab to outlive its turn, which every tab here does.
    async markDeliverable() {},
    async markHandoff() {},
    performSecondaryAction: lacking('tab.performSecondaryAction', 'Use tab.click(index, {mouseButton: "right"}), hover or scroll.'),
    clipboard: lacking('tab.clipboard', 'Use tab.paste(index, text), and read text with tab.find or a locator.'),
    content: lacking('tab.content', 'Use tab.getText().'),
    capabilities: lacking('tab.capabilities', 'Use tab.playwright.'),
  }));
}

makers.tab = makeTab;

/** @param {unknown} tab */
async function claimTab(tab) {
  const id = /** @type {{id?: string} | undefined} */ (tab)?.id ?? tab;
  return callOperation('cua.getTab', id, UNPRINTED);
}

function makeBrowser() {
  const list = (options = {}) => (only(options, 'emit'), call('cua.listTabs', UNPRINTED));
  return withHints('browser', addMethods({ browserId: 'chrome' }, {
    tabs: withHints('browser.tabs', addMethods({}, {
      list,
      get: claimTab,
      /** @param {unknown} url */
      new: async url => makeTab(await call('browser.tabs.new', url)),
      selected: async () => ((await list()).some((/** @type {{id: string}} */ tab) => tab.id === lastTabId) ? claimTab(lastTabId) : undefined),
    })),
    user: withHints('browser.user', addMethods({}, { openTabs: list, claimTab })),
    documentation: () => call('cua.rewriteDocumentation'),
    // There are no tab groups to name.
    async nameSession() {},
    history: lacking('browser.history', 'Use browser.tabs.list(), tab.back() and tab.forward().'),
    capabilities: lacking('browser.capabilities', 'Use browser.tabs and tab.playwright.'),
  }));
}

/** @param {string | {id?: string}} [wanted] */
async function getBrowser(wanted) {
  await call('cua.getBrowser', (typeof wanted === 'string' ? wanted : only(wanted, 'id', 'url', 'extensionInstanceId')?.id) ?? 'chrome');
  return makeBrowser();
}

const browsers = withHints('cua.browsers', addMethods({}, { list: plain(() => call('cua.listBrowsers', UNPRINTED)), get: getBrowser }));
addMethods(cua, { getBrowser, browsers });
globalThis.agent = withHints('agent', addMethods({}, { browsers }));
