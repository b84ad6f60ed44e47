// The parts of Node's and the web's globals that models reach for.
import { Array, ArrayBuffer, DOMException, Date, Error, Function, Map, Number, Object, Promise, RangeError, RegExp, Set, String, Symbol, TypeError, Uint8Array, encodeURIComponent, performance } from './builtins.js';
import { addTimer, borrow, call, cell, timers, warn, write } from './cells.js';
import { formatLog, inspect } from './inspect.js';

const ENCODINGS = { utf8: 'utf-8', utf16le: 'utf-16-le', ucs2: 'utf-16-le', latin1: 'latin-1', binary: 'latin-1',
  ascii: 'latin-1', iso88591: 'latin-1' };

function codec(label) {
  const name = ENCODINGS[String(label).toLowerCase().replaceAll('-', '')];
  if (!name) throw new RangeError(`unknown encoding: ${label}`);
  return name;
}

function bytesOf(source) {
  if (ArrayBuffer.isView(source)) return new Uint8Array(source.buffer, source.byteOffset, source.byteLength);
  return new Uint8Array(source);
}

const encodeText = (text, label) => Uint8Array.fromBase64(borrow('encode', String(text).toWellFormed(), codec(label)));
const decodeText = (source, label, fatal = false) => borrow('decode', bytesOf(source).toBase64(), codec(label), fatal);

class TextEncoder {
  encoding = 'utf-8';
  encode(text = '') { return encodeText(text, 'utf8'); }
}

class TextDecoder {
  constructor(label = 'utf-8', { fatal = false } = {}) { Object.assign(this, { encoding: (codec(label), label), fatal }); }
  decode(source = []) {
    const text = decodeText(source, this.encoding, this.fatal);
    if (text === null) throw new TypeError(`the data is not valid ${this.encoding}`);
    return text.replace(/^\ufeff/, '');
  }
}

class Buffer extends Uint8Array {
  static from(source, encoding = 'utf8') {
    if (typeof source !== 'string') return new Buffer(source?.type === 'Buffer' ? source.data : source);
    if (encoding === 'hex') return new Buffer(Uint8Array.fromHex(source));
    if (!encoding.startsWith('base64')) return new Buffer(encodeText(source, encoding));
    return new Buffer(Uint8Array.fromBase64(source.replaceAll('-', '+').replaceAll('_', '/')));
  }
  static alloc(size, fill = 0) { return new Buffer(size).fill(fill); }
  static isBuffer(value) { return value instanceof Buffer; }
  static byteLength(source, encoding) { return Buffer.from(source, encoding).length; }
  static concat(parts) {
    const whole = new Buffer(parts.reduce((size, part) => size + part.length, 0));
    parts.reduce((offset, part) => (whole.set(part, offset), offset + part.length), 0);
    return whole;
  }
  equals(other) { return this.length === other.length && this.every((byte, at) => byte === other[at]); }
  toJSON() { return { type: 'Buffer', data: [...this] }; }
  toString(encoding = 'utf8', start = 0, end = this.length) {
    const part = this.subarray(start, end);
    if (encoding === 'hex') return part.toHex();
    if (encoding === 'base64url') return part.toBase64({ alphabet: 'base64url', omitPadding: true });
    return encoding === 'base64' ? part.toBase64() : decodeText(part, encoding);
  }
}

const formEncode = text => encodeURIComponent(text.toWellFormed()).replaceAll('%20', '+')
  .replace(/[!'()~]/g, mark => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`);
const parseQuery = text => borrow('parseQuery', String(text).replace(/^\?/, '').toWellFormed());
let bindParams;

class URLSearchParams {
  #pairs;
  #url;
  constructor(init = '') {
    const pairs = typeof init === 'string' ? parseQuery(init) : init[Symbol.iterator] ? [...init] : Object.entries(init);
    this.#pairs = pairs.map(pair => pair.map(String));
  }
  static { bindParams = url => { const params = new URLSearchParams(); params.#url = url; return params; }; }
  #read() { return this.#url ? parseQuery(this.#url.search) : this.#pairs; }
  #write(pairs) {
    if (this.#url) this.#url.search = String(new URLSearchParams(pairs));
    else this.#pairs = pairs;
  }
  get size() { return this.#read().length; }
  getAll(name) { return this.#read().filter(([key]) => key === String(name)).map(([, value]) => value); }
  get(name) { return this.getAll(name)[0] ?? null; }
  has(name) { return this.getAll(name).length > 0; }
  append(name, value) { this.#write([...this.#read(), [String(name), String(value)]]); }
  delete(name) { this.#write(this.#read().filter(([key]) => key !== String(name))); }
  set(name, value) {
    const pairs = this.#read(), at = pairs.findIndex(([key]) => key === String(name));
    this.#write(pairs.filter(([key]) => key !== String(name)).toSpliced(at < 0 ? pairs.length : at, 0, [String(name), String(value)]));
  }
  sort() { this.#write(this.#read().toSorted(([a], [b]) => (a > b) - (a < b))); }
  forEach(visit) { for (const [key, value] of this) visit(value, key, this); }
  keys() { return this.entries().map(([key]) => key); }
  values() { return this.entries().map(([, value]) => value); }
  entries() { return this.#read().values(); }
  [Symbol.iterator]() { return this.entries(); }
  toString() { return this.#read().map(pair => pair.map(formEncode).join('=')).join('&'); }
}

const parseUrl = (href, base, ...change) => borrow('url', String(href).toWellFormed(), base === undefined ? null : String(base), ...change);

export class URL {
  #parts;
  #params = bindParams(this);
  constructor(href, base) {
    this.#parts = parseUrl(href, base);
    if (!this.#parts) throw new TypeError(`Invalid URL: ${href}`);
    for (const part of Object.keys(this.#parts)) {
      const set = value => { this.#parts = parseUrl(this.href, undefined, part, String(value).toWellFormed()); };
      Object.defineProperty(this, part, { enumerable: true, get: () => this.#parts[part], set: part === 'origin' ? undefined : set });
    }
  }
  static canParse(href, base) { return parseUrl(href, base) !== null; }
  static parse(href, base) { return URL.canParse(href, base) ? new URL(href, base) : null; }
  get searchParams() { return this.#params; }
  toString() { return this.href; }
  toJSON() { return this.href; }
}

function structuredClone(original) {
  const copies = new Map();
  const clone = value => {
    if (typeof value === 'function' || typeof value === 'symbol') {
      throw new DOMException(`${inspect(value)} could not be cloned`, 'DataCloneError');
    }
    if (value === null || typeof value !== 'object') return value;
    if (copies.has(value)) return copies.get(value);
    if (value instanceof Date || value instanceof RegExp) return new value.constructor(value);
    if (value instanceof ArrayBuffer || ArrayBuffer.isView(value)) return value.slice();
    if (value instanceof Error) return Object.assign(new Error(value.message), { name: value.name });
    const copy = Array.isArray(value) ? [] : value instanceof Map ? new Map() : value instanceof Set ? new Set() : {};
    copies.set(value, copy);
    if (value instanceof Map) for (const [key, item] of value) copy.set(clone(key), clone(item));
    else if (value instanceof Set) for (const item of value) copy.add(clone(item));
    else for (const key of Object.keys(value)) copy[key] = clone(value[key]);
    return copy;
  };
  return clone(original);
}

function imageData(image) {
  if (typeof image === 'string') {
    const start = /^data:[^,]*;base64,/.exec(image);
    if (start) return Uint8Array.fromBase64(image.slice(start[0].length)).toBase64();
    throw new Error('emitImage takes bytes or a base64 data: URL. Cells cannot read file: or other URLs.');
  }
  const source = image?.bytes ?? image;
  if (ArrayBuffer.isView(source) || source instanceof ArrayBuffer || Array.isArray(source)) return bytesOf(source).toBase64();
  throw new Error('emitImage takes bytes, {bytes} or a base64 data: URL');
}

export const unavailable = message => function () { throw new Error(message); };
const log = (...values) => void write(`${formatLog(values)}\n`);
const started = new Map();
const logTime = (label = 'default') => log(`${label}: ${(performance.now() - started.get(label)).toFixed(1)}ms`);
const console = {
  log, info: log, warn: log, error: log, debug: log, trace: log, group: log,
  groupEnd() {},
  dir: value => log(value),
  table: value => log(value),
  assert: (holds, ...values) => (holds ? undefined : log('Assertion failed', ...values)),
  time: (label = 'default') => void started.set(label, performance.now()),
  timeLog: logTime,
  timeEnd: logTime,
};

// QuickJS has no Intl, and ignores these methods' locale and options without a word.
for (const [owner, name, ownArguments] of [[Date, 'toLocaleString', 0], [Date, 'toLocaleDateString', 0],
  [Date, 'toLocaleTimeString', 0], [Number, 'toLocaleString', 0], [String, 'localeCompare', 1]]) {
  const plain = owner.prototype[name];
  let warned;
  Object.defineProperty(owner.prototype, name, {
    value(...args) {
      if (args.length > ownArguments && warned !== cell) {
        warned = cell;
        warn(`${name} ignores its locale and options here. Format or compare the parts yourself.`);
      }
      return plain.apply(this, args);
    },
  });
}

const clearTimer = id => void timers.delete(id);

Object.assign(globalThis, {
  Buffer, TextDecoder, TextEncoder, URL, URLSearchParams, console, structuredClone,
  crypto: { randomUUID: () => borrow('uuid') },
  setTimeout: (callback, delay, ...args) => addTimer(false, callback, delay, args),
  setInterval: (callback, delay, ...args) => addTimer(true, callback, delay, args),
  setImmediate: (callback, ...args) => addTimer(false, callback, 0, args),
  clearTimeout: clearTimer,
  clearInterval: clearTimer,
  clearImmediate: clearTimer,
  fetch: unavailable('fetch is not available: cells have no network. Open the address in a tab.'),
  require: unavailable('require is not available: cells have no modules, files or processes'),
  eval: unavailable('eval is not available: put the code in the cell'),
  Function: Object.assign(unavailable('new Function is not available: put the code in the cell'), { prototype: Function.prototype }),
  nodeRepl: Object.freeze({
    write: (value, item) => void write(inspect(value), item === undefined ? null : String(item)),
    emitImage: image => (image instanceof Promise
      ? image.then(value => call('nodeRepl.emitImage', imageData(value)))
      : call('nodeRepl.emitImage', imageData(image))),
  }),
});
