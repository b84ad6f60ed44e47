// The parts of Node's and the web's globals that models reach for.
import { Array, ArrayBuffer, DOMException, DataView, Date, Error, Function, Map, Number, Object, Promise, RangeError, Reflect, RegExp, Set, String, Symbol, TypeError, Uint8Array, WeakMap, encodeURIComponent, performance } from './builtins.js';
import { addTimer, borrow, call, cell, noteStep, timers, warn, write } from './cells.js';
import { formatLog, inspect, isTypedArray } from './inspect.js';

/** @typedef {ArrayBufferView | ArrayBufferLike | ArrayLike<number>} Bytes */
/** @typedef {[name: string, value: string]} Pair */

/** @type {Record<string, string | undefined>} */
const ENCODINGS = { utf8: 'utf-8', utf16le: 'utf-16-le', ucs2: 'utf-16-le', latin1: 'latin-1', binary: 'latin-1',
  ascii: 'latin-1', iso88591: 'latin-1' };

/** @param {string} label */
function codec(label) {
  const name = ENCODINGS[String(label).toLowerCase().replaceAll('-', '')];
  if (!name) throw new RangeError(`unknown encoding: ${label}`);
  return name;
}

/** @param {Bytes} source */
export function bytesOf(source) {
  if (ArrayBuffer.isView(source)) return new Uint8Array(source.buffer, source.byteOffset, source.byteLength);
  return new Uint8Array(/** @type {ArrayLike<number>} */ (source));
}

/** @param {string} text @param {string} label */
const encodeText = (text, label) => Uint8Array.fromBase64(borrow('encode', String(text).toWellFormed(), codec(label)));
/** @param {Bytes} source @param {string} label */
const decodeText = (source, label, fatal = false) => borrow('decode', bytesOf(source).toBase64(), codec(label), fatal);

class TextEncoder {
  encoding = 'utf-8';
  encode(text = '') { return encodeText(text, 'utf8'); }
}

class TextDecoder {
  constructor(label = 'utf-8', { fatal = false } = {}) {
    codec(label); // Throws for an unknown encoding.
    this.encoding = label;
    this.fatal = fatal;
  }
  /** @param {Bytes} source */
  decode(source = []) {
    const text = decodeText(source, this.encoding, this.fatal);
    if (text === null) throw new TypeError(`the data is not valid ${this.encoding}`);
    return text.replace(/^\ufeff/, '');
  }
}

// @ts-expect-error Node's `Buffer.from` takes other arguments than `Uint8Array.from`.
export class Buffer extends Uint8Array {
  /** @param {string | ArrayLike<number> & {type?: undefined} | {type: 'Buffer', data: number[]}} source */
  static from(source, encoding = 'utf8') {
    if (typeof source !== 'string') return new Buffer(source?.type === 'Buffer' ? source.data : source);
    if (encoding === 'hex') return new Buffer(Uint8Array.fromHex(source));
    if (!encoding.startsWith('base64')) return new Buffer(encodeText(source, encoding));
    return new Buffer(Uint8Array.fromBase64(source.replaceAll('-', '+').replaceAll('_', '/')));
  }
  /** @param {number} size */
  static alloc(size, fill = 0) { return new Buffer(size).fill(fill); }
  /** @param {unknown} value */
  static isBuffer(value) { return value instanceof Buffer; }
  /** @param {string} source @param {string} [encoding] */
  static byteLength(source, encoding) { return Buffer.from(source, encoding).length; }
  /** @param {Uint8Array[]} parts */
  static concat(parts) {
    const whole = new Buffer(parts.reduce((size, part) => size + part.length, 0));
    parts.reduce((offset, part) => (whole.set(part, offset), offset + part.length), 0);
    return whole;
  }
  /** @param {Uint8Array} other */
  equals(other) { return this.length === other.length && this.every((byte, at) => byte === other[at]); }
  toJSON() { return { type: 'Buffer', data: [...this] }; }
  toString(encoding = 'utf8', start = 0, end = this.length) {
    const part = this.subarray(start, end);
    if (encoding === 'hex') return part.toHex();
    if (encoding === 'base64url') return part.toBase64({ alphabet: 'base64url', omitPadding: true });
    return encoding === 'base64' ? part.toBase64() : decodeText(part, encoding);
  }
}

/** @param {string} text */
const formEncode = text => encodeURIComponent(text.toWellFormed()).replaceAll('%20', '+')
  .replace(/[!'()~]/g, mark => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`);
/** @param {string} text @returns {Pair[]} */
const parseQuery = text => borrow('parseQuery', String(text).replace(/^\?/, '').toWellFormed());
/** Makes the `searchParams` of a URL, which read and write its query. @type {(url: {search: string}) => URLSearchParams} */
let bindParams;

export class URLSearchParams {
  /** @type {Pair[]} */
  #pairs;
  /** @type {{search: string} | undefined} */
  #url;
  /** @param {string | Iterable<unknown[]> | object} init */
  constructor(init = '') {
    const pairs = typeof init === 'string' ? parseQuery(init) : Symbol.iterator in Object(init) ? [.../** @type {Iterable<unknown[]>} */ (init)] : Object.entries(init);
    this.#pairs = pairs.map(pair => /** @type {Pair} */ (pair.map(String)));
  }
  static { bindParams = url => { const params = new URLSearchParams(); params.#url = url; return params; }; }
  #read() { return this.#url ? parseQuery(this.#url.search) : this.#pairs; }
  /** @param {Pair[]} pairs */
  #write(pairs) {
    if (this.#url) this.#url.search = String(new URLSearchParams(pairs));
    else this.#pairs = pairs;
  }
  get size() { return this.#read().length; }
  /** @param {string} name */
  getAll(name) { return this.#read().filter(([key]) => key === String(name)).map(([, value]) => value); }
  /** @param {string} name */
  get(name) { return this.getAll(name)[0] ?? null; }
  /** @param {string} name */
  has(name) { return this.getAll(name).length > 0; }
  /** @param {string} name @param {unknown} value */
  append(name, value) { this.#write([...this.#read(), [String(name), String(value)]]); }
  /** @param {string} name */
  delete(name) { this.#write(this.#read().filter(([key]) => key !== String(name))); }
  /** @param {string} name @param {unknown} value */
  set(name, value) {
    const pairs = this.#read(), at = pairs.findIndex(([key]) => key === String(name));
    this.#write(pairs.filter(([key]) => key !== String(name)).toSpliced(at < 0 ? pairs.length : at, 0, [String(name), String(value)]));
  }
  sort() { this.#write(this.#read().toSorted(([a], [b]) => Number(a > b) - Number(a < b))); }
  /** @param {(value: string, name: string, params: URLSearchParams) => void} visit */
  forEach(visit) { for (const [key, value] of this) visit(value, key, this); }
  keys() { return this.entries().map(([key]) => key); }
  values() { return this.entries().map(([, value]) => value); }
  entries() { return this.#read().values(); }
  [Symbol.iterator]() { return this.entries(); }
  toString() { return this.#read().map(pair => pair.map(formEncode).join('=')).join('&'); }
}

/** @param {unknown} href @param {unknown} [base] @param {unknown[]} change */
const parseUrl = (href, base, ...change) => borrow('url', String(href).toWellFormed(), base === undefined ? null : String(base), ...change);

export class URL {
  #parts;
  #params = bindParams(/** @type {this & {search: string}} */ (this));
  /** @param {unknown} href @param {unknown} [base] */
  constructor(href, base) {
    this.#parts = parseUrl(href, base);
    if (!this.#parts) throw new TypeError(`Invalid URL: ${href}`);
    for (const part of Object.keys(this.#parts)) {
      /** @param {unknown} value */
      const set = value => { this.#parts = parseUrl(this.#parts.href, undefined, part, String(value).toWellFormed()); };
      Object.defineProperty(this, part, { enumerable: true, get: () => this.#parts[part], set: part === 'origin' ? undefined : set });
    }
  }
  /** @param {unknown} href @param {unknown} [base] */
  static canParse(href, base) { return parseUrl(href, base) !== null; }
  /** @param {unknown} href @param {unknown} [base] */
  static parse(href, base) { return URL.canParse(href, base) ? new URL(href, base) : null; }
  get searchParams() { return this.#params; }
  toString() { return this.#parts.href; }
  toJSON() { return this.#parts.href; }
}

/** @param {unknown} original */
function structuredClone(original) {
  const copies = new Map();
  /** @param {unknown} value @returns {unknown} */
  const clone = value => {
    if (typeof value === 'function' || typeof value === 'symbol') {
      throw new DOMException(`${inspect(value)} could not be cloned`, 'DataCloneError');
    }
    if (value === null || typeof value !== 'object') return value;
    if (copies.has(value)) return copies.get(value);
    if (value instanceof Date) return new Date(value);
    if (value instanceof RegExp) return new RegExp(value);
    if (value instanceof ArrayBuffer || isTypedArray(value)) return value.slice();
    if (value instanceof DataView) return new DataView(value.buffer.slice(0), value.byteOffset, value.byteLength);
    if (value instanceof Error) return Object.assign(new Error(value.message), { name: value.name });
    const copy = Array.isArray(value) ? [] : value instanceof Map ? new Map() : value instanceof Set ? new Set() : {};
    copies.set(value, copy);
    if (value instanceof Map && copy instanceof Map) for (const [key, item] of value) copy.set(clone(key), clone(item));
    else if (value instanceof Set && copy instanceof Set) for (const item of value) copy.add(clone(item));
    else for (const key of Object.keys(value)) Reflect.set(copy, key, clone(Reflect.get(value, key)));
    return copy;
  };
  return clone(original);
}

/** @param {unknown} image */
function imageData(image) {
  if (typeof image === 'string') {
    const start = /^data:[^,]*;base64,/.exec(image);
    if (start) return Uint8Array.fromBase64(image.slice(start[0].length)).toBase64();
    throw new Error('emitImage takes bytes or a base64 data: URL. Cells cannot read file: or other URLs.');
  }
  const source = /** @type {{bytes?: unknown} | undefined} */ (image)?.bytes ?? image;
  if (ArrayBuffer.isView(source) || source instanceof ArrayBuffer || Array.isArray(source)) return bytesOf(source).toBase64();
  throw new Error('emitImage takes bytes, {bytes} or a base64 data: URL');
}

/** The cell in which each of Playwright's screenshots was shown. @type {WeakMap<object, unknown>} */
export const shownIn = new WeakMap();
/** @param {unknown} image */
const emitImage = image => (shownIn.get(/** @type {object} */ (image)) === cell ? Promise.resolve() : call('nodeRepl.emitImage', imageData(image)));

/** @param {string} message */
export const unavailable = message => function () { throw new Error(message); };
/** @param {unknown[]} values */
const log = (...values) => void write(`${formatLog(values)}\n`);
/** @type {Map<string, number>} */
const started = new Map();
const logTime = (label = 'default') => log(`${label}: ${(performance.now() - (started.get(label) ?? NaN)).toFixed(1)}ms`);
const console = {
  log, info: log, warn: log, error: log, debug: log, trace: log, group: log,
  groupEnd() {},
  /** @param {unknown} value */
  dir: value => log(value),
  /** @param {unknown} value */
  table: value => log(value),
  /** @param {unknown} holds @param {unknown[]} values */
  assert: (holds, ...values) => (holds ? undefined : log('Assertion failed', ...values)),
  time: (label = 'default') => void started.set(label, performance.now()),
  timeLog: logTime,
  timeEnd: logTime,
};

// QuickJS has no Intl, and silently ignores these methods' locale and options, so the cell is warned.
for (const [owner, name, ownArguments] of /** @type {const} */ ([[Date, 'toLocaleString', 0], [Date, 'toLocaleDateString', 0],
  [Date, 'toLocaleTimeString', 0], [Number, 'toLocaleString', 0], [String, 'localeCompare', 1]])) {
  const plain = Reflect.get(owner.prototype, name);
  /** The last cell that was warned. @type {unknown} */
  let warned;
  Object.defineProperty(owner.prototype, name, {
    /** @param {unknown[]} args */
    value(...args) {
      if (args.length > ownArguments && warned !== cell) {
        warned = cell;
        warn(`${name} ignores its locale and options here. Format or compare the parts yourself.`);
      }
      return plain.apply(this, args);
    },
  });
}

/** @param {number} id */
const clearTimer = id => void timers.delete(id);

Object.assign(globalThis, {
  Buffer, TextDecoder, TextEncoder, URL, URLSearchParams, console, structuredClone,
  crypto: { randomUUID: () => borrow('uuid') },
  /** @param {Function} callback @param {unknown} delay @param {unknown[]} args */
  setTimeout: (callback, delay, ...args) => (noteStep(), addTimer(false, callback, delay, args)),
  /** @param {Function} callback @param {unknown} delay @param {unknown[]} args */
  setInterval: (callback, delay, ...args) => addTimer(true, callback, delay, args),
  /** @param {Function} callback @param {unknown[]} args */
  setImmediate: (callback, ...args) => addTimer(false, callback, 0, args),
  clearTimeout: clearTimer,
  clearInterval: clearTimer,
  clearImmediate: clearTimer,
  fetch: unavailable('fetch is not available: cells have no network. Open the address in a tab.'),
  require: unavailable('require is not available: cells have no modules, files or processes'),
  eval: unavailable('eval is not available: put the code in the cell'),
  Function: Object.assign(unavailable('new Function is not available: put the code in the cell'), { prototype: Function.prototype }),
  nodeRepl: Object.freeze({
    /** @param {unknown} value @param {string | null} item */
    write: (value, item) => void write(inspect(value), item === undefined ? null : String(item)),
    /** @param {unknown} image */
    emitImage: image => (image instanceof Promise ? image.then(emitImage) : emitImage(image)),
  }),
});
