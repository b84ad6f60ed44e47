// Runs a cell's function in a page. Dates, `undefined`, elements and the like cross as tagged JSON.
import { Array, ArrayBuffer, BigInt, Date, Error, Number, Object, RegExp, String, TypeError, WeakMap, stringify } from '../../builtins.js';
import { call } from '../../cells.js';
import { caught, functionSource } from '../../rejections.js';
import { finishClass } from './basics.js';
import { Locator, elementAtPath, scopeOf } from './locators.js';

// The source of these two also runs in the page, so they use only the language's own globals.
/** @param {any} value @param {(value: unknown) => object | undefined} [special] @param {unknown[]} around @returns {unknown} */
function packValue(value, special, around = []) {
  if (value === undefined || typeof value === 'function' || typeof value === 'symbol') return { __cu: 'undefined' };
  if (typeof value === 'bigint' || (typeof value === 'number' && !Number.isFinite(value))) return { __cu: typeof value, text: String(value) };
  if (value === null || typeof value !== 'object') return value;
  if (around.includes(value)) return '[Circular]';
  if (special?.(value)) return special(value);
  const kind = Object.prototype.toString.call(value).slice(8, -1);
  if (kind === 'Window' || (kind !== 'Object' && typeof value.nodeType === 'number')) return `ref: <${kind === 'Window' ? kind : value.nodeType === 9 ? 'Document' : 'Node'}>`;
  if (kind === 'Date') return { __cu: kind, text: String(value.getTime()) };
  if (kind === 'RegExp') return { __cu: kind, text: value.source, more: value.flags };
  if (value instanceof Error) return { __cu: 'Error', text: value.message, more: value.name };
  /** @param {unknown} item */
  const inner = item => packValue(item, special, [...around, value]);
  if (Array.isArray(value) || ArrayBuffer.isView(value)) return Array.from(/** @type {unknown[]} */ (value), inner);
  if (typeof value.toJSON === 'function' && !Object.keys(value).length) return inner(value.toJSON());
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, inner(item)]));
}

/** @param {any} value @param {unknown[]} nodes @returns {any} */
function unpackValue(value, nodes = []) {
  if (value === null || typeof value !== 'object') return value;
  if (Array.isArray(value)) return value.map(item => unpackValue(item, nodes));
  switch (value.__cu) {
    case 'undefined': return undefined;
    case 'number': return Number(value.text);
    case 'bigint': return BigInt(value.text);
    case 'Date': return new Date(Number(value.text));
    case 'RegExp': return new RegExp(value.text, value.more);
    case 'Error': return Object.assign(new Error(value.text), { name: value.more });
    case 'node': return nodes[value.place];
    default: return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, unpackValue(item, nodes)]));
  }
}

/**
 * The rewrite renames a cell's functions. One gets its own name back here, so that it can call itself in a page.
 * @param {Function} script
 */
const sourceOf = script => expressions.get(script) ?? functionSource.call(script).replace(/^((?:async\s+)?function[\s*]+)__cu_/, '$1');

/** @param {Function} script @param {unknown} argument */
export const callingSource = (script, argument) => `(${sourceOf(script)})(${stringify(argument)})`;

/**
 * @param {Scope} scope @param {string | Function} script @param {unknown} argument
 * @param {number | number[]} [elements] The indexes of what the script is given first.
 * @param {string} [special] The source of a function that packs some values in its own way.
 */
export async function runScript({ tab, steps }, script, argument, elements, special = 'undefined') {
  const frame = steps.slice(0, steps.findLastIndex(step => step.by === 'frame') + 1), within = frame.length ? frame : null;
  if (typeof script === 'string') return call('playwright.evaluate', tab.id, script, argument, elements, within);
  if (typeof script !== 'function') throw new TypeError('a script is a function or a string');
  const indexes = [elements ?? []].flat(), own = indexes.length;
  /** @type {unknown[]} */
  const passed = [];
  const packed = packValue(argument instanceof JSHandle ? await argument.jsonValue() : argument, value => {
    if (!(value instanceof Locator)) return undefined;
    if (!passed.includes(value)) passed.push(value);
    return { __cu: 'node', place: own + passed.indexOf(value) };
  });
  for (const locator of /** @type {Locator[]} */ (passed)) {
    if (scopeOf(locator).tab !== tab) throw new TypeError(`${locator} is in another tab`);
    indexes.push(await locator.index());
  }
  const first = elements === undefined ? '' : Array.isArray(elements) ? `nodes.slice(0, ${own}), ` : 'nodes[0], ';
  const source = `((run, pack, unpack, special) => async (nodes, given) => [pack(await run(${first}unpack(given, nodes)), special)])((${sourceOf(script)}), ${sourceOf(packValue)}, ${sourceOf(unpackValue)}, ${special})`;
  const run = (/** @type {string} */ code, /** @type {number[]} */ nodes) => call('playwright.evaluate', tab.id, code, packed, nodes, within);
  return unpackValue((await (tab.listeners.some(each => each.kind === 'dialog') ? runThroughDialogs(tab, source, indexes, run) : run(source, indexes)))?.[0]);
}

let scriptsKept = 0;
/**
 * A dialog ends the call, but the script goes on once a listener has answered. So the page keeps its result to be asked for.
 * @param {TabState} tab @param {string} source @param {number[]} indexes @param {(code: string, nodes: number[]) => Promise<any>} run
 */
async function runThroughDialogs(tab, source, indexes, run) {
  const kept = `globalThis[Symbol.for('cu script')]`, number = ++scriptsKept;
  let code = `(run => (...given) => (${kept} = [${number}, run(...given)])[1])(${source})`, nodes = indexes, blocked;
  for (;;) {
    const { dialogs } = tab;
    try {
      const result = await run(code, nodes);
      if (result) return result;
    } catch (error) {
      if (error.code !== 'blocked' || tab.dialogs === dialogs) throw error;
      caught((blocked = error));
      [code, nodes] = [`() => ${kept}?.[0] === ${number} && ${kept}[1]`, []];
      continue;
    }
    throw new Error('the script gave no result, since a dialog came before it or the page was left', { cause: blocked });
  }
}

/** The way from the document to an element, by each one's place among its siblings. @param {Element} value Its source runs in the page. */
function pathTo(value) {
  if (value.nodeType !== 1 || !value.isConnected) return undefined;
  const places = [];
  for (let at = value; at.parentNode || at.host; at = at.parentNode ?? at.host) places.unshift(at.parentNode ? [...at.parentNode.children].indexOf(at) : -1);
  return { elementAt: places };
}

/** @param {Scope} scope @param {string | Function} script @param {unknown} argument @param {number} [element] */
export async function handleFrom(scope, script, argument, element) {
  /** @param {any} value @returns {Promise<unknown>} */
  const handled = async value => {
    if (Array.isArray(value?.elementAt)) return elementAtPath(scope, value.elementAt);
    const items = [];
    for (const item of Array.isArray(value) ? value : []) items.push(await handled(item));
    return Array.isArray(value) ? items : value;
  };
  const value = await handled(await runScript(scope, typeof script === 'string' ? expressionAs(script) : script, argument, element, sourceOf(pathTo)));
  return value instanceof Locator ? value : new JSHandle(value, scope);
}

/** The source of each stand-in for an expression. @type {WeakMap<Function, string>} */
const expressions = new WeakMap();
/** @param {string} text */
function expressionAs(text) {
  const standIn = () => {};
  expressions.set(standIn, `() => (${text}\n)`);
  return standIn;
}

/** It holds a copy of a value that is not an element. */
export class JSHandle {
  #value;
  #scope;
  /** @param {any} value @param {Scope} scope */
  constructor(value, scope) {
    this.#value = value;
    this.#scope = scope;
  }
  asElement() { return /** @type {Locator | null} */ (null); }
  /** @param {Function} script @param {unknown} [argument] */
  async evaluate(script, argument) {
    if (argument !== undefined) throw new TypeError('use page.evaluate(script, [await handle.jsonValue(), argument])');
    return runScript(this.#scope, script, this);
  }
  /** @param {string} name */
  async getProperty(name) { return this.#value[name] instanceof Locator ? this.#value[name] : new JSHandle(this.#value[name], this.#scope); }
  async jsonValue() { return this.#value; }
  async dispose() {}
}
finishClass(JSHandle, 'handle', { 'evaluateHandle getProperties': 'Use jsonValue(), or $$(selector) for elements.' });
