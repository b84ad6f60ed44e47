// A locator is a list of steps, which the page follows at each use.
import { Array, Error, Object, String, TypeError, WeakMap, stringify } from '../../builtins.js';
import { call, callToWait, cell, warn } from '../../cells.js';
import { only } from '../../cua.js';
import { Buffer, bytesOf, shownIn } from '../../globals.js';
import { inspect } from '../../inspect.js';
import { LOCATOR_MS, WAITING, WAIT_MS, finishClass, poll, spelled, textPattern, timeoutOf } from './basics.js';
import { frameAt, frameOf } from './frames.js';
import { pressKey } from './input.js';
import { JSHandle, handleFrom, runScript } from './values.js';

const STATES = ['checked', 'disabled', 'expanded', 'pressed', 'selected'];
const POINTING = ['position', 'force', 'trial', 'modifiers'];
const FIRST = { by: 'nth', place: 0 };
export const SCREENSHOT_HINTS = ['path', 'type', 'quality', 'scale', 'animations', 'caret'];

/** @type {WeakMap<object, Scope>} */
const scopes = new WeakMap();
/** @param {unknown} finder */
export function scopeOf(finder) {
  const scope = scopes.get(/** @type {object} */ (finder));
  if (!scope) throw new TypeError(`${inspect(finder)} is not a locator`);
  return scope;
}

/** @param {Step[]} steps */
const framePart = steps => steps.slice(0, steps.findLastIndex(step => step.by === 'frame') + 1);

/** Another locator's steps within the frame that both are in. @param {Scope} scope @param {unknown} other */
function stepsBeside(scope, other) {
  if (other === undefined) return undefined;
  const { steps, tab } = scopeOf(other), frame = framePart(steps);
  if (tab !== scope.tab || (frame.length && stringify(frame) !== stringify(framePart(scope.steps)))) throw new TypeError(`${other} is in another frame`);
  return steps.slice(frame.length);
}

/** @param {Scope} scope @param {Filter} [filter] */
function filterStep(scope, filter) {
  const { hasText, hasNotText, has, hasNot, visible } = only(filter, 'hasText', 'hasNotText', 'has', 'hasNot', 'visible') ?? {};
  return { by: 'filter', hasText: textPattern(hasText), hasNotText: textPattern(hasNotText), has: stepsBeside(scope, has), hasNot: stepsBeside(scope, hasNot), visible };
}

/** @param {object} finder @param {string} words @param {Step[]} more @returns {Scope} */
function further(finder, words, ...more) {
  const { tab, steps, label } = scopeOf(finder);
  return { tab, steps: [...steps, ...more], label: label ? `${label}.${words}` : words };
}

/** @param {object} finder @param {string} method @param {Step} step @param {unknown} text @param {{exact?: boolean}} [options] */
const byText = (finder, method, step, text, options) => new Locator(further(finder, spelled(method, text), {
  ...step, text: textPattern(text ?? null), exact: only(options, ...(step.exact ? [] : ['exact']))?.exact ?? step.exact,
}));

/** The methods that make a locator, which a page, a frame and a locator all have. */
export class Finder {
  /** @param {Scope} scope */
  constructor(scope) { scopes.set(this, scope); }
  /** @param {unknown} selector @param {Filter} [options] @returns {Locator} */
  locator(selector, options) {
    const scope = scopeOf(this), step = selector instanceof Locator ? { by: 'chain', steps: stepsBeside(scope, selector) } : { by: 'css', selector: String(selector) };
    return new Locator(further(this, spelled('locator', String(selector), options), step, ...(options ? [filterStep(scope, options)] : [])));
  }
  /** @param {unknown} role @param {{name?: unknown}} [options] */
  getByRole(role, options) {
    const step = { ...only(options, 'name', 'exact', 'level', 'includeHidden', ...STATES), by: 'role', role: String(role).toLowerCase(), name: textPattern(options?.name) };
    return new Locator(further(this, spelled('getByRole', role, options), step));
  }
  /** @param {unknown} text @param {{exact?: boolean}} [options] */
  getByText(text, options) { return byText(this, 'getByText', { by: 'text' }, text, options); }
  /** @param {unknown} text @param {{exact?: boolean}} [options] */
  getByLabel(text, options) { return byText(this, 'getByLabel', { by: 'label' }, text, options); }
  /** @param {unknown} text @param {{exact?: boolean}} [options] */
  getByPlaceholder(text, options) { return byText(this, 'getByPlaceholder', { by: 'attribute', name: 'placeholder' }, text, options); }
  /** @param {unknown} text @param {{exact?: boolean}} [options] */
  getByAltText(text, options) { return byText(this, 'getByAltText', { by: 'attribute', name: 'alt' }, text, options); }
  /** @param {unknown} text @param {{exact?: boolean}} [options] */
  getByTitle(text, options) { return byText(this, 'getByTitle', { by: 'attribute', name: 'title' }, text, options); }
  /** @param {unknown} text @param {{}} [options] */
  getByTestId(text, options) { return byText(this, 'getByTestId', { by: 'attribute', name: 'data-testid', exact: true }, text, options); }
  /** @param {unknown} selector */
  frameLocator(selector) { return new FrameLocator(further(this, spelled('frameLocator', selector), { by: 'css', selector: String(selector) })); }
}
finishClass(Finder, 'locator', { getByRef: 'An index in the tree goes to the tab\'s own methods, such as tab.click(12).' });

class FrameLocator extends Finder {
  #owner;
  /** @param {Scope} owner That of the element which holds the frame. */
  constructor(owner) {
    super({ ...owner, steps: [...owner.steps, { by: 'frame' }] });
    this.#owner = owner;
  }
  owner() { return new Locator(this.#owner); }
  first() { return this.nth(0); }
  last() { return this.nth(-1); }
  /** @param {number} place */
  nth(place) { return new FrameLocator(scopeOf(this.owner().nth(place))); }
}
finishClass(FrameLocator, 'frameLocator');

/** @param {object} locator @param {string} property @param {string} [argument] @returns {Promise<any[]>} */
export const readAll = (locator, property, argument) => call('locator.query', scopeOf(locator).tab.id, scopeOf(locator).steps, property, argument);

/** Waits for the one match. @param {object} locator @param {Timeout | undefined} options @param {object} [wanted] @param {string[]} alsoKnown */
function readOne(locator, options, wanted, ...alsoKnown) {
  const { tab, steps, label } = scopeOf(locator);
  return call('locator.queryOne', tab.id, steps, label, timeoutOf(tab, only(options, ...WAITING, ...alsoKnown), LOCATOR_MS), wanted);
}

/** @param {object} locator */
const idOf = locator => scopeOf(locator).tab.id;
/** @param {object} locator @param {string} key */
const handleIn = (locator, key) => new ElementHandle({ ...scopeOf(locator), steps: [...framePart(scopeOf(locator).steps), { by: 'handle', key }] });

/**
 * The index of an element that the mouse can reach. With `force`, the point if something is in the way.
 * @param {object} locator @param {PointOptions | undefined} options @param {'pointer' | 'hover'} need @param {string[]} alsoKnown
 * @returns {Promise<number | {x: number, y: number}>}
 */
async function targetOf(locator, options, need, ...alsoKnown) {
  const position = options?.position ?? 'center';
  const index = await readOne(locator, options, options?.force ? {} : { need, position }, ...POINTING, ...alsoKnown);
  const { x, y, problem } = options?.force ? await call('locator.point', idOf(locator), index, position) : { x: 0, y: 0, problem: '' };
  if (!problem) return index;
  if (!options?.trial) warn('with `force`, the mouse went to a place where the element is covered or disabled. Check the effect.');
  return { x, y };
}

/** @param {object} locator @param {ClickOptions | undefined} options @param {number} usualCount */
async function clickOn(locator, options, usualCount) {
  const at = await targetOf(locator, options, 'pointer', 'button', 'clickCount', 'delay', 'steps');
  const { button, clickCount = usualCount, modifiers, delay, trial, position = 'center' } = options ?? {};
  const how = { mouseButton: button, clickCount, key: modifiers?.join('+'), durationMs: delay };
  if (!trial) await (typeof at === 'number' ? call('tab.click', idOf(locator), at, { ...how, position }) : call('mouse.click', idOf(locator), at.x, at.y, how));
}

/** Paths are uploaded, and files that the cell made are handed over. @param {string} id @param {number | null} index @param {unknown} given */
export function giveFiles(id, index, given) {
  const files = /** @type {any[]} */ ([given].flat());
  if (files.length && files.every(each => typeof each === 'string')) return call('tab.upload', id, index, files);
  if (!files.every(each => each?.buffer)) throw new TypeError('files are all paths, or all {name, mimeType, buffer}');
  return call('locator.giveFiles', id, index, files.map(({ name, mimeType = '', buffer }) => ({ name, mimeType, data: bytesOf(buffer).toBase64() })));
}

/**
 * It is also shown, since a cell can do little else with a picture.
 * @param {string} id @param {number | null} index @param {ScreenshotOptions} [options]
 */
export async function takeScreenshot(id, index, { path, type = /\.jpe?g$/i.test(path ?? '') ? 'jpeg' : 'png', fullPage, clip } = {}) {
  const data = await call('playwright.screenshot', id, index, { fullPage, clip, type, save: path !== undefined }), picture = Buffer.from(data, 'base64');
  await call('nodeRepl.emitImage', data).then(() => shownIn.set(picture, cell), error => warn(error.message));
  return picture;
}

/** @param {Element} element @param {{type: string, init?: object}} wanted Its source runs in the page. */
function dispatchIn(element, { type, init }) {
  const kinds = { Pointer: /^pointer/, Mouse: /^mouse|click$|^contextmenu$/, Keyboard: /^key/, Focus: /^(focus|blur)/, Drag: /^(drag|drop)/, Wheel: /^wheel$/ };
  const kind = Object.entries(kinds).find(([, pattern]) => pattern.test(type))?.[0] ?? '';
  element.dispatchEvent(new element.ownerDocument.defaultView[`${kind}Event`](type, { bubbles: true, cancelable: true, composed: true, ...init }));
}

export class Locator extends Finder {
  /** @param {Scope} scope */
  constructor(scope) {
    super(scope);
    this.selector = scope.label;
  }
  toString() { return scopeOf(this).label; }
  page() { return scopeOf(this).tab.page; }
  /** @param {string} label */
  describe(label) { return new Locator({ ...scopeOf(this), label }); }
  /** @param {{}} [options] */
  first(options) { return only(options), this.nth(0); }
  /** @param {{}} [options] */
  last(options) { return only(options), this.nth(-1); }
  /** @param {number} place */
  nth(place) { return new Locator(further(this, `nth(${place})`, { by: 'nth', place })); }
  /** @param {Filter} [options] */
  filter(options) { return new Locator(further(this, spelled('filter', options), filterStep(scopeOf(this), options))); }
  visible() { return this.filter({ visible: true }); }
  /** @param {Locator} outer */
  within(outer) { return outer.locator(this); }
  /** @param {Locator} other */
  and(other) { return new Locator(further(this, `and(${other})`, { by: 'and', steps: stepsBeside(scopeOf(this), other) })); }
  /** @param {Locator} other */
  or(other) { return new Locator(further(this, `or(${other})`, { by: 'or', steps: stepsBeside(scopeOf(this), other) })); }
  /** @returns {unknown} */
  contentFrame() { return new FrameLocator({ ...scopeOf(this), label: `${this}.contentFrame()` }); }

  /** @param {ClickOptions} [options] */
  async click(options) { await clickOn(this, options, 1); }
  /** @param {ClickOptions} [options] */
  async dblclick(options) { await clickOn(this, options, 2); }
  /** @param {PointOptions} [options] */
  async hover(options) {
    if (options?.modifiers) throw new TypeError('hover holds no `modifiers`. Use keyboard.down(key) first.');
    const position = options?.position ?? 'center';
    // What is being dragged may well lie over the target.
    const at = scopeOf(this).tab.mayHoldButton
      ? await call('locator.point', idOf(this), await readOne(this, options, { need: 'visible' }, ...POINTING), position) : await targetOf(this, options, 'hover');
    if (options?.trial) return;
    await (typeof at === 'number' ? call('tab.hover', idOf(this), at, { position }) : call('mouse.move', idOf(this), at.x, at.y));
  }
  /** @param {Locator} target @param {DragOptions} [options] */
  async dragTo(target, options) {
    const { sourcePosition, targetPosition, force, trial, steps = 8, ...waiting } = options ?? {}, id = idOf(this);
    const start = await readOne(this, waiting, force ? {} : { need: 'hover', position: sourcePosition }), end = await readOne(target, waiting, { need: 'visible' });
    if (trial) return;
    if (!sourcePosition && !targetPosition && !force) return void await call('tab.drag', id, start, end);
    const from = await call('locator.point', id, start, sourcePosition ?? 'center');
    await call('mouse.move', id, from.x, from.y);
    await call('mouse.down', id);
    try {
      const to = await call('locator.point', id, await readOne(target, waiting), targetPosition ?? 'center');
      await call('mouse.move', id, to.x, to.y, { steps });
    } finally {
      await call('mouse.up', id);
    }
  }
  /** @param {Timeout} [options] */
  async scrollIntoViewIfNeeded(options) { await call('tab.scrollBy', idOf(this), { index: await readOne(this, options) }); }
  /** @param {Timeout} [options] */
  async focus(options) { await call('locator.moveFocus', idOf(this), await readOne(this, options), 'focus'); }
  /** @param {Timeout} [options] */
  async blur(options) { await call('locator.moveFocus', idOf(this), await readOne(this, options), 'blur'); }
  /** @param {Forced} [options] */
  async selectText(options) { await call('locator.moveFocus', idOf(this), await readOne(this, options, options?.force ? {} : { need: 'visible' }, 'force'), 'select'); }
  /** @param {unknown} value @param {Forced} [options] */
  async fill(value, options) { await call('tab.setValue', idOf(this), await readOne(this, options, options?.force ? {} : { need: 'ready' }, 'force'), value, { pick: false }); }
  /** @param {Forced} [options] */
  async clear(options) { await this.fill('', options); }
  /** @param {string} text @param {Timeout & {delay?: number}} [options] */
  async pressSequentially(text, options) { await call('tab.typeText', idOf(this), await readOne(this, options, { need: 'ready' }, 'delay'), text, { delayMs: options?.delay }); }
  /** @param {string} text @param {Timeout & {delay?: number}} [options] */
  async type(text, options) { await this.pressSequentially(text, options); }
  /** @param {string} key @param {Timeout & {delay?: number}} [options] */
  async press(key, options) { await pressKey(scopeOf(this).tab, await readOne(this, options, {}, 'delay'), key, options?.delay); }
  /** @param {unknown} files @param {Timeout} [options] */
  async setInputFiles(files, options) { await giveFiles(idOf(this), await readOne(this, options), files); }
  /** @param {unknown} choices @param {Forced} [options] */
  async selectOption(choices, options) {
    const wanted = [];
    for (const each of [choices ?? []].flat()) wanted.push(each instanceof Locator ? { label: await each.textContent() } : each);
    return call('tab.selectOption', idOf(this), await readOne(this, options, options?.force ? {} : { need: 'ready' }, 'force'), wanted);
  }
  /** @param {boolean} checked @param {PointOptions} [options] */
  async setChecked(checked, options) {
    const { position, force, trial, ...waiting } = options ?? {};
    if (await this.isChecked(waiting) === checked) return;
    // The click may take the box out of a list, after which the locator would mean another.
    const box = await this.elementHandle(waiting);
    await clickOn(this, { ...waiting, position, force, trial }, 1);
    if (!trial && (await readAll(box, 'checked'))[0] === !checked) throw new Error(`${this} was clicked, but is still ${checked ? 'unchecked' : 'checked'}`);
  }
  /** @param {PointOptions} [options] */
  async check(options) { await this.setChecked(true, options); }
  /** @param {PointOptions} [options] */
  async uncheck(options) { await this.setChecked(false, options); }

  /** @param {Timeout & {state?: string}} [options] */
  async waitFor(options) {
    const { tab, steps, label } = scopeOf(this);
    await callToWait('locator.waitFor', tab.id, steps, label, timeoutOf(tab, only(options, ...WAITING, 'state'), WAIT_MS), options?.state);
  }
  /** @param {Function} script @param {unknown} argument @param {Timeout} [options] */
  async waitForFunction(script, argument, options) {
    return new JSHandle(await poll(`${this}.waitForFunction`, timeoutOf(scopeOf(this).tab, only(options, ...WAITING), WAIT_MS), async () => {
      const result = await this.evaluate(script, argument, options);
      return result ? { result } : { why: `it gives ${inspect([result]).slice(2, -2)}` };
    }), scopeOf(this));
  }

  /** @param {{}} [options] */
  async count(options) { return only(options), (await readAll(this, 'count')).length; }
  /** @param {{}} [options] */
  async all(options) { return Array.from({ length: await this.count(options) }, (_, place) => this.nth(place)); }
  /** @param {{}} [options] */
  async allTextContents(options) { return only(options), readAll(this, 'textContent'); }
  /** @param {{}} [options] */
  async allInnerTexts(options) { return only(options), readAll(this, 'innerText'); }
  /** @param {Timeout} [options] */
  async elementHandle(options) { return handleIn(this, await readOne(this, options, { property: 'handle' })); }
  async elementHandles() { return (await readAll(this, 'handle')).map(key => handleIn(this, key)); }
  /** @param {Timeout} [options] @returns {Promise<number>} */
  async index(options) { return readOne(this, options); }
  /** @param {Timeout} [options] */
  async innerText(options) { return readOne(this, options, { property: 'innerText' }); }
  /** @param {Timeout} [options] */
  async innerHTML(options) { return readOne(this, options, { property: 'innerHTML' }); }
  /** @param {Timeout} [options] */
  async textContent(options) { return readOne(this, options, { property: 'textContent' }); }
  /** @param {Timeout} [options] */
  async inputValue(options) { return readOne(this, options, { property: 'value' }); }
  /** @param {unknown} argument @param {Timeout} [options] */
  async getAttribute(argument, options) { return await readOne(this, options, { property: 'attribute', argument }) ?? null; }
  /** @param {Timeout} [options] */
  async boundingBox(options) { return await readOne(this, options, { property: 'box' }) ?? null; }
  /** @param {Timeout} [options] */
  async ariaSnapshot(options) { return readOne(this, options, { property: 'aria' }); }
  /** @param {Timeout} [options] */
  async isChecked(options) { return readOne(this, options, { property: 'checked' }); }
  /** @param {Timeout} [options] */
  async isEditable(options) { return readOne(this, options, { property: 'editable' }); }
  /** @param {Timeout} [options] */
  async isEnabled(options) { return readOne(this, options, { property: 'enabled' }); }
  /** @param {Timeout} [options] */
  async isDisabled(options) { return !await this.isEnabled(options); }
  /** @param {Timeout} [options] */
  async isVisible(options) {
    only(options, ...WAITING);
    const shown = await readAll(this, 'visible');
    return shown.length > 1 ? readOne(this, {}, { property: 'visible' }) : shown[0] === true;
  }
  /** @param {Timeout} [options] */
  async isHidden(options) { return !await this.isVisible(options); }
  /** @param {Timeout & ScreenshotOptions} [options] */
  async screenshot(options) { return takeScreenshot(idOf(this), await readOne(this, options, { need: 'visible' }, ...SCREENSHOT_HINTS), options); }

  /** @param {string | Function} script @param {unknown} [argument] @param {Timeout} [options] */
  async evaluate(script, argument, options) { return runScript(scopeOf(this), script, argument, await readOne(this, options)); }
  /** @param {string | Function} script @param {unknown} [argument] */
  async evaluateAll(script, argument) { return runScript(scopeOf(this), script, argument, await readAll(this, 'index')); }
  /** @param {string | Function} script @param {unknown} [argument] @param {Timeout} [options] */
  async evaluateHandle(script, argument, options) { return handleFrom(scopeOf(this), script, argument, await readOne(this, options)); }
  /** @param {string} type @param {object} [init] @param {Timeout} [options] */
  async dispatchEvent(type, init, options) { await this.evaluate(dispatchIn, { type, init }, options); }
}
finishClass(Locator, 'locator', {
  tap: 'Use click().',
  drop: 'For files use setInputFiles(paths), which also takes a drop zone. For an element use dragTo(target).',
  'highlight hideHighlight': 'Use screenshot().',
  ariaSnapshotJSON: 'Use ariaSnapshot().',
  downloadMedia: 'Click a download link, with tab.playwright.waitForEvent("download").',
});

/** @param {Scope} scope @param {number[]} places */
export const elementAtPath = (scope, places) => new Locator({ ...scope, label: 'the element', steps: [...framePart(scope.steps), { by: 'path', places }] }).elementHandle();

/** The first match of a selector, as a page's shortcuts take it. @param {Finder} finder @param {string} selector */
export const firstOf = (finder, selector) => new Locator({ ...scopeOf(finder.locator(selector)), steps: [...scopeOf(finder.locator(selector)).steps, FIRST] });

/** The methods that take a selector and give elements, which a page, a frame and an element all have. */
export const selecting = {
  /** @this {Finder} @param {string} selector @param {{strict?: boolean}} [options] @returns {Promise<Locator | null>} */
  async $(selector, options) {
    const found = await (only(options, 'strict')?.strict ? this.locator(selector) : firstOf(this, selector)).elementHandles();
    return found.length > 1 ? this.locator(selector).elementHandle() : found[0] ?? null;
  },
  /** @this {Finder} @param {string} selector */
  async $$(selector) { return this.locator(selector).elementHandles(); },
  /** @this {Finder} @param {string} selector @param {string | Function} script @param {unknown} argument */
  async $eval(selector, script, argument) { return firstOf(this, selector).evaluate(script, argument, { timeout: 1 }); },
  /** @this {Finder} @param {string} selector @param {string | Function} script @param {unknown} argument */
  async $$eval(selector, script, argument) { return this.locator(selector).evaluateAll(script, argument); },
  /** @this {Finder} @param {string} selector @param {Timeout & {state?: string, strict?: boolean}} [options] */
  async waitForSelector(selector, options) {
    const { strict, ...wanted } = options ?? {}, { state = 'visible' } = wanted, all = this.locator(selector);
    await all.waitFor(wanted);
    if (state === 'hidden' || state === 'detached') return null;
    return (strict ? all : (state === 'visible' ? all.visible() : all).first()).elementHandle();
  },
};

/** One element, for as long as it is in the page. */
class ElementHandle extends Locator {
  asElement() { return this; }
  async dispose() {}
  async ownerFrame() { return frameOf(scopeOf(this)); }
  async contentFrame() { return frameAt(scopeOf(this)); }
  /** @param {string} name */
  async getProperty(name) { return this.evaluateHandle((/** @type {any} */ element, /** @type {string} */ key) => element[key], name); }
  /** @param {string} state @param {Timeout} [options] */
  async waitForElementState(state, options) {
    const test = { visible: this.isVisible, stable: this.isVisible, hidden: this.isHidden, enabled: this.isEnabled, disabled: this.isDisabled, editable: this.isEditable }[state];
    if (!test) throw new TypeError(`there is no state ${stringify(state)}. The states: visible, hidden, stable, enabled, disabled, editable.`);
    const ms = timeoutOf(scopeOf(this).tab, only(options, ...WAITING), WAIT_MS);
    await poll(String(this), ms, async () => (await test.call(this) ? { result: null } : { why: `it is not ${state}` }));
  }
}
addToClass(ElementHandle, selecting);
finishClass(ElementHandle, 'element');

/** @param {Function} type @param {object} methods */
export function addToClass(type, methods) {
  for (const [name, value] of Object.entries(methods)) Object.defineProperty(type.prototype, name, { value, writable: true, configurable: true });
}
