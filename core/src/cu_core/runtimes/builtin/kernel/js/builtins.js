// The kernel's own copies of the built-ins, since a cell may declare a global with any of these names.
export const {
  Array, ArrayBuffer, BigInt, Boolean, DOMException, DataView, Date, Error, Function, InternalError, JSON, Map, Math, Number, Object,
  Promise, Proxy, RangeError, ReferenceError, Reflect, RegExp, Set, String, Symbol, TypeError, Uint8Array, WeakMap,
  WeakSet, encodeURIComponent, parseInt, performance,
} = globalThis;
export const { stringify, parse } = JSON;
