// A frame, and what a page has in common with one: shortcuts that take a selector, scripts and waits.
import { Error, Object, TypeError } from '../../builtins.js';
import { call, callNow, callToWait, noteStep } from '../../cells.js';
import { only } from '../../cua.js';
import { inspect } from '../../inspect.js';
import { WAITING, WAIT_MS, finishClass, poll, rest, timeoutOf, urlTest } from './basics.js';
import { keepListening } from './events.js';
import { Finder, Locator, addToClass, firstOf, scopeOf, selecting } from './locators.js';
import { JSHandle, handleFrom, runScript } from './values.js';

/** By how many arguments each takes between its selector and its options. */
const SHORTCUTS = {
  0: 'click dblclick hover focus check uncheck innerText innerHTML textContent inputValue isChecked isDisabled isEditable isEnabled isHidden isVisible',
  1: 'fill type press selectOption setChecked setInputFiles getAttribute',
  2: 'dispatchEvent',
};

/** @param {{url?: string, content?: string, type?: string, tag: string}} wanted Its source runs in the page. */
function addTagIn({ tag, url, content, type }) {
  const { document } = /** @type {any} */ (globalThis), isSheet = tag === 'style';
  const element = document.createElement(isSheet && url ? 'link' : tag);
  Object.assign(element, url ? (isSheet ? { rel: 'stylesheet', href: url } : { src: url }) : { textContent: content }, type ? { type } : {});
  document.head.append(element);
  return url && new globalThis.Promise((onload, fail) => Object.assign(element, { onload: () => onload(null), onerror: () => fail(new Error(`cannot load ${url}`)) }));
}

/** @param {string} html Its source runs in the page. */
function writeIn(html) {
  const { document } = /** @type {any} */ (globalThis);
  document.open();
  document.write(html);
  document.close();
}

export class Scriptable extends Finder {
  /** @param {string} source @param {string} target @param {DragOptions} [options] */
  async dragAndDrop(source, target, options) { await firstOf(this, source).dragTo(firstOf(this, target), options); }
  async content() { return call('locator.queryOne', scopeOf(this).tab.id, scopeOf(this.locator('xpath=/*')).steps, 'the page', WAIT_MS, { property: 'document' }); }
  /** @param {string | Function} script @param {unknown} [argument] */
  async evaluate(script, argument) { return runScript(scopeOf(this), script, argument); }
  /** @param {string | Function} script @param {unknown} [argument] */
  async evaluateHandle(script, argument) { return handleFrom(scopeOf(this), script, argument); }
  /** @param {string} html @param {NavigationOptions} [options] */
  async setContent(html, options) { await (only(options, ...WAITING, 'waitUntil'), this.evaluate(writeIn, html)); }
  /** @param {{url?: string, content?: string, type?: string}} options */
  async addScriptTag(options) { await this.evaluate(addTagIn, { ...only(options, 'url', 'content', 'type'), tag: 'script' }); }
  /** @param {{url?: string, content?: string}} options */
  async addStyleTag(options) { await this.evaluate(addTagIn, { ...only(options, 'url', 'content'), tag: 'style' }); }
  /** @param {number} ms */
  async waitForTimeout(ms) {
    noteStep();
    keepListening(scopeOf(this).tab);
    await rest(ms);
  }
  /** @param {string | Function} script @param {unknown} [argument] @param {Timeout & {polling?: number | 'raf'}} [options] */
  async waitForFunction(script, argument, options) {
    const ms = timeoutOf(scopeOf(this).tab, only(options, ...WAITING, 'polling'), WAIT_MS);
    return new JSHandle(await poll('waitForFunction', ms, async () => {
      const result = await this.evaluate(script, argument);
      return result ? { result } : { why: `it gives ${inspect([result]).slice(2, -2)}` };
    }, typeof options?.polling === 'number' ? options.polling : undefined), scopeOf(this));
  }
  /** @param {string | Timeout & {state?: string}} [state] @param {Timeout} [options] */
  async waitForLoadState(state, options) {
    const { tab } = scopeOf(this), wanted = only(typeof state === 'object' ? state : { ...options, state }, ...WAITING, 'state');
    await callToWait('playwright.waitForLoadState', tab.id, wanted.state ?? 'load', navigationMs(tab, wanted));
  }
  /** @param {UrlPattern} url @param {NavigationOptions} [options] */
  async waitForURL(url, options) {
    const { tab } = scopeOf(this), fits = urlTest(url), ms = navigationMs(tab, only(options, ...WAITING, 'waitUntil'));
    await poll(`the URL ${url}`, ms, async () => {
      const info = await callToWait('tab.info', tab.id), now = this instanceof Frame ? this.url() : info.url;
      return await fits(now) ? { result: null } : { why: `the tab is at ${now.slice(0, 500)}` };
    });
    await this.waitForLoadState(options?.waitUntil ?? 'domcontentloaded', { timeout: ms });
  }
}
addToClass(Scriptable, selecting);
for (const [count, names] of Object.entries(SHORTCUTS)) {
  addToClass(Scriptable, Object.fromEntries(names.split(' ').map(name => [name,
    /** @this {Scriptable} @param {unknown} selector @param {any[]} args */
    async function (selector, ...args) {
      if (typeof selector !== 'string') throw new TypeError(`${name} takes a selector first. An index goes to the tab's own methods, such as tab.click(12).`);
      const { strict, ...options } = args[+count] ?? {}, own = [args[0], args[1]].slice(0, +count);
      return /** @type {any} */ (strict ? this.locator(selector) : firstOf(this, selector))[name](...own, options);
    },
  ])));
}
finishClass(Scriptable, 'tab.playwright', {
  tap: 'Use click(selector).',
});

/** @param {TabState} tab @param {Timeout} [options] */
export const navigationMs = (tab, options) => timeoutOf(tab, { ...options, timeout: options?.timeout ?? tab.navigationTimeout }, WAIT_MS);

/** @param {TabState} tab @returns {FrameFacts[]} */
const factsOfFrames = tab => callNow('playwright.frames', tab.id);

/** @param {TabState} tab @param {string} id @returns {Frame} */
export function frameWithId(tab, id) {
  if (!tab.frames.has(id)) tab.frames.set(id, new Frame(tab, id));
  return /** @type {Frame} */ (tab.frames.get(id));
}

/** @param {TabState} tab @param {(facts: FrameFacts) => unknown} [fits] */
export const framesOf = (tab, fits = () => true) => factsOfFrames(tab).filter(fits).map(({ id }) => frameWithId(tab, id));

/** The frame that an element holds. @param {Scope} scope */
export async function frameAt({ tab, steps, label }) {
  const id = await call('locator.queryOne', tab.id, steps, label, WAIT_MS, { property: 'frame' });
  return id ? frameWithId(tab, id) : null;
}

/** The frame that an element is in. @param {Scope} scope */
export function frameOf(scope) {
  const place = scope.steps.findLastIndex(step => step.by === 'frame'), id = scope.steps[place]?.id;
  if (place < 0) return framesOf(scope.tab)[0];
  return typeof id === 'string' ? frameWithId(scope.tab, id) : frameAt({ ...scope, steps: scope.steps.slice(0, place) });
}

class Frame extends Scriptable {
  #tab;
  #id;
  /** @param {TabState} tab @param {string} id */
  constructor(tab, id) {
    super({ tab, steps: [{ by: 'frame', id }], label: 'frame' });
    this.#tab = tab;
    this.#id = id;
  }
  #facts() { return factsOfFrames(this.#tab).find(each => each.id === this.#id); }
  page() { return this.#tab.page; }
  name() { return this.#facts()?.name ?? ''; }
  url() { return this.#facts()?.url ?? ''; }
  isDetached() { return !this.#facts(); }
  parentFrame() {
    const parent = this.#facts()?.parent;
    return parent ? frameWithId(this.#tab, parent) : null;
  }
  childFrames() { return framesOf(this.#tab, each => each.parent === this.#id); }
  async title() { return ((await this.locator('xpath=//head/title').allTextContents())[0] ?? '').trim(); }
  async frameElement() {
    const parent = this.parentFrame();
    if (!parent) throw new Error('the main frame is in no element');
    return new Locator({ ...scopeOf(parent), steps: [...scopeOf(parent).steps, { by: 'holder', id: this.#id }] }).elementHandle();
  }
}
finishClass(Frame, 'frame', { 'goto waitForNavigation': 'Click a link in the frame, and use frame.waitForURL(url).' });
