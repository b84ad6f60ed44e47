// What the kernel's scripts have beyond the language itself.

/** Sends a line of JSON to the runtime. Like `native`, it is a parameter of the scope that the scripts share. */
declare function host(line: string): void;
/** Calls a function of natives.py, with JSON in and out. */
declare function native(message: string): string;
/** Each operation that a cell can call, with the kind of its result. */
declare const operations: Record<string, 'bytes' | 'object' | 'data'>;

// What QuickJS has and TypeScript's library lacks.
declare var InternalError: new (message?: string) => Error & { name: 'InternalError' };
declare var DOMException: new (message?: string, name?: string) => Error;
declare var performance: { now(): number };
interface Uint8ArrayConstructor {
  fromBase64(text: string): Uint8Array<ArrayBuffer>;
  fromHex(text: string): Uint8Array<ArrayBuffer>;
}
interface Uint8Array<TArrayBuffer extends ArrayBufferLike> {
  toBase64(options?: { alphabet?: 'base64' | 'base64url'; omitPadding?: boolean }): string;
  toHex(): string;
}
