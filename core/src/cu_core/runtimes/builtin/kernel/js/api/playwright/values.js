// Runs a cell's function in a page. Dates, `undefined`, elements and the like cross as tagged JSON.
import { Array, ArrayBuffer, BigInt, Date, Error, Number, Object, RegExp, String, TypeError } from '../../builtins.js';
import { call } from '../../cells.js';
import { functionSource } from '../../rejections.js';
import { finishClass } from './basics.js';
import { Locator, scopeOf } from './locators.js';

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
const sourceOf = script => functionSource.call(script).replace(/^((?:async\s+)?function[\s*]+)__cu_/, '$1');

/**
 * @param {Scope} scope @param {string | Function} script @param {unknown} argument
 * @param {number | number[]} [elements] The indexes of what the script is given first.
 */
export async function runScript({ tab, steps }, script, argument, elements) {
  const frame = steps.slice(0, steps.findLastIndex(step => step.by === 'frame') + 1), within = frame.length ? frame : null;
  if (typeof script === 'string') return call('playwright.evaluate', tab.id, script, argument, elements, within);
  if (typeof script !== 'function') throw new TypeError('a script is a function or a string');
  const indexes = [elements ?? []].flat(), own = indexes.length;
  /** @type {unknown[]} */
  const passed = [];
  const packed = packValue(argument, value => {
    if (!(value instanceof Locator)) return undefined;
    if (!passed.includes(value)) passed.push(value);
    return { __cu: 'node', place: own + passed.indexOf(value) };
  });
  for (const locator of /** @type {Locator[]} */ (passed)) {
    if (scopeOf(locator).tab !== tab) throw new TypeError(`${locator} is in another tab`);
    indexes.push(await locator.index());
  }
  const first = elements === undefined ? '' : Array.isArray(elements) ? `nodes.slice(0, ${own}), ` : 'nodes[0], ';
  const source = `((run, pack, unpack) => async (nodes, given) => [pack(await run(${first}unpack(given, nodes)))])((${sourceOf(script)}), ${sourceOf(packValue)}, ${sourceOf(unpackValue)})`;
  return unpackValue((await call('playwright.evaluate', tab.id, source, packed, indexes, within))?.[0]);
}

/** What `waitForFunction` gives. It holds a copy of the value. */
export class JSHandle {
  #value;
  /** @param {unknown} value */
  constructor(value) { this.#value = value; }
  async jsonValue() { return this.#value; }
  async dispose() {}
}
finishClass(JSHandle, 'handle', { 'asElement evaluate evaluateHandle getProperty getProperties': 'Use jsonValue(), or a locator for an element.' });
