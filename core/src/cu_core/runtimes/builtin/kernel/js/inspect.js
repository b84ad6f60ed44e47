// Prints values the way Node does: [ 'a', 1 ], { k: true }.
import { Array, ArrayBuffer, Date, Error, JSON, Map, Number, Object, Promise, Reflect, RegExp, Set, String, parseInt } from './builtins.js';

const INSPECT_DEPTH = 6;
const INSPECT_WIDTH = 100;

/** @param {string} text */
const quote = text => `'${JSON.stringify(text).slice(1, -1).replaceAll('\\"', '"').replaceAll("'", "\\'")}'`;
/** @param {unknown} value @returns {value is Uint8Array} Or any other typed array, whose members are the same. */
export const isTypedArray = value => ArrayBuffer.isView(value) && 'length' in value;

/** @param {unknown} value @param {object[]} parents @returns {string} */
export function inspect(value, parents = []) {
  if (typeof value === 'string') return parents.length ? quote(value) : value;
  if (typeof value === 'bigint') return `${value}n`;
  if (typeof value === 'function') return `[Function: ${value.name || 'anonymous'}]`;
  if (value === null || typeof value !== 'object') return Object.is(value, -0) ? '-0' : String(value);
  if (parents.includes(value)) return '[Circular]';
  if (value instanceof Error) return `${value.name}: ${value.message}`;
  if (value instanceof Date) return Number.isNaN(+value) ? 'Invalid Date' : value.toISOString();
  if (value instanceof Promise) return 'Promise { <not awaited> }';
  if (value instanceof RegExp) return String(value);
  const kind = Object.getPrototypeOf(value)?.constructor?.name ?? 'Object';
  if (parents.length > INSPECT_DEPTH) return `[${kind}]`;
  /** @param {unknown} item */
  const inner = item => inspect(item, [...parents, value]);
  if (Array.isArray(value)) return enclose('[', Array.from(value, inner), ']');
  if (isTypedArray(value)) {
    const more = value.length > 16 ? [`... ${value.length - 16} more items`] : [];
    return `${kind}(${value.length}) ${enclose('[', [...Array.from(value.slice(0, 16), inner), ...more], ']')}`;
  }
  if (value instanceof Map) {
    return `Map(${value.size}) ${enclose('{', Array.from(value, ([k, v]) => `${inner(k)} => ${inner(v)}`), '}')}`;
  }
  if (value instanceof Set) return `Set(${value.size}) ${enclose('{', Array.from(value, inner), '}')}`;
  const fields = Object.keys(value).map(key => `${/^[A-Za-z_$][\w$]*$/.test(key) ? key : quote(key)}: ${inner(Reflect.get(value, key))}`);
  return (kind === 'Object' ? '' : `${kind} `) + enclose('{', fields, '}');
}

/** @param {string} open @param {string[]} items @param {string} close */
function enclose(open, items, close) {
  if (!items.length) return open + close;
  const line = `${open} ${items.join(', ')} ${close}`;
  if (line.length <= INSPECT_WIDTH || items.every(item => item.length < 16)) return line;
  return `${open}\n  ${items.join(',\n').replaceAll('\n', '\n  ')}\n${close}`;
}

/** @param {unknown[]} values */
export function formatLog(values) {
  const rest = [...values];
  const first = rest.length > 1 && typeof rest[0] === 'string' ? [String(rest.shift()).replace(/%[sdifoOj%]/g, mark => {
    if (mark === '%%') return '%';
    if (!rest.length) return mark;
    const value = rest.shift();
    if (mark === '%j') return JSON.stringify(value);
    return String(mark === '%i' ? parseInt(`${value}`) : mark === '%d' || mark === '%f' ? Number(value) : inspect(value));
  })] : [];
  return [...first, ...rest.map(value => inspect(value))].join(' ');
}
