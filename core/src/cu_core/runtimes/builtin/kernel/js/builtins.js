// Kept here because a cell may declare a global with any of these names.
const { Array, ArrayBuffer, Date, Error, JSON, Map, Math, Number, Object, Promise, Proxy, RegExp, Set, String,
  TypeError, Uint8Array, performance } = globalThis;
const { stringify, parse } = JSON;
