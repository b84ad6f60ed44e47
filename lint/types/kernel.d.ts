// What the kernel's scripts have beyond the language itself.

/** Sends a line of JSON to the runtime. Like `native`, it is a parameter of the scope that the scripts share. */
declare function host(line: string): void;
/** Calls a function of natives.py, with JSON in and out. */
declare function native(message: string): string;
/** Blocks until the runtime has answered a call, and gives that line. */
declare function replyTo(number: number): string;
/** Each operation that a cell can call, with the kind of its result. */
declare const operations: Record<string, 'bytes' | 'object' | 'data'>;

// What the parts of `tab.playwright` share.

/** The page script's `Step` type lists the kinds. */
interface Step { by: string; [more: string]: unknown }
/** Where a page, a frame or a locator looks, and what errors call it. */
interface Scope { tab: TabState; steps: Step[]; label: string }
interface Timeout { timeout?: number; timeoutMs?: number }
interface Forced extends Timeout { force?: boolean }
interface Offset { x: number; y: number }
interface PointOptions extends Forced { position?: Offset; trial?: boolean; modifiers?: string[] }
interface ClickOptions extends PointOptions { button?: string; clickCount?: number; delay?: number }
interface DragOptions extends Forced { sourcePosition?: Offset; targetPosition?: Offset; trial?: boolean; steps?: number }
interface ScreenshotOptions { path?: string; type?: string; fullPage?: boolean; clip?: object }
interface Filter { hasText?: unknown; hasNotText?: unknown; has?: object; hasNot?: object; visible?: boolean }
type UrlPattern = string | RegExp | ((url: any) => unknown);
interface NavigationOptions extends Timeout { waitUntil?: string; url?: UrlPattern }
interface EventOptions extends Timeout { predicate?: (subject: any) => unknown }
interface FrameFacts { id: string; parent: string | null; name: string; url: string }
/** As traffic.py describes one. */
interface Exchange {
  number: number; frame: string; method: string; url: string; type: string; hasPost: boolean; earlier: number | null;
  status: number | null; statusText: string; failure: string | null;
}
/** Its other fields depend on its kind. `answer` is the call that answers a dialog. */
interface TabEvent { number: number; kind: string; answer?: Promise<unknown>; [field: string]: any }
/** It hears the events after the number `from`. A wait's has its cell as `owner`, and `fail` for when the tab goes. */
interface Listener { kind: string; callback: Function; from: number; once?: boolean; owner?: unknown; fail?: (error: unknown) => void }
interface RequestChanges { url?: string; method?: string; headers?: object; postData?: unknown }
/** A request that a route holds. `settle` says whether the handler that has it answered, or fell back. */
interface Hold { tab: TabState; exchange: Exchange; changes: RequestChanges; settle?: (isAnswered: boolean) => void }
interface TabState {
  id: string;
  page?: any;
  context?: any;
  timeout?: number;
  navigationTimeout?: number;
  mayHoldKeys?: boolean;
  mayHoldButton?: boolean;
  listeners: Listener[];
  /** The number of the last event that was delivered. */
  cursor: number;
  /** Goes up when a new kind of event is listened for. */
  edition: number;
  pump?: { cell: unknown; edition: number };
  /** What earlier waits have taken, which a wait that looks back must not take again. */
  claimed: Set<number>;
  claimedUpTo: { downloads?: number; navigations?: number };
  /** The dialogs whose listeners are at work, and how many there have been. */
  answering: Set<Promise<unknown>>;
  dialogs: number;
  frames: Map<string, object>;
  requests: Map<number, object>;
  routes: { id: number; url: UrlPattern; handler: Function; times: number }[];
}
/** An element, in a function whose source runs in a page. */
type Element = any;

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
