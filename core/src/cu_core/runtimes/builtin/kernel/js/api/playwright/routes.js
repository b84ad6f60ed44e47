// `page.route`. The tab holds each request that may match, and tells of it as an event.
import { Error, Number, Object, Promise, RegExp, String, TypeError, parse, stringify } from '../../builtins.js';
import { call, callDirectly } from '../../cells.js';
import { addMethods, only, withHints } from '../../cua.js';
import { Buffer } from '../../globals.js';
import { caught } from '../../rejections.js';
import { finishClass, urlTest } from './basics.js';
import { addListener } from './events.js';
import { trafficOf } from './network.js';

const ABORT_REASONS = `Aborted AccessDenied AddressUnreachable BlockedByClient BlockedByResponse ConnectionAborted ConnectionClosed
  ConnectionFailed ConnectionRefused ConnectionReset InternetDisconnected NameNotResolved TimedOut Failed`.split(/\s+/);
let lastRoute = 0;

/**
 * A pattern whose `*` is any text, and that fits every address that the route does. Requests that fit it wait while no
 * cell runs, so the narrower it is the better.
 * @param {UrlPattern} url
 */
function wildcardFor(url) {
  if (typeof url === 'string') return url.replace(/^\/|\/?\*+\/?|\{[^{}]*\}|\\./g, '*');
  if (!(url instanceof RegExp) || url.ignoreCase || /[|(]/.test(url.source)) return '*';
  return `*${url.source.replace(/(?:\[(?:\\.|[^\]])*\]|\\[^/.]|\\?[^\\])(?:[*?+]|\{[\d,]*\})|\[(?:\\.|[^\]])*\]|\\([/.])|\\[\w{}]+|\\.|[^\w/=&:-]/g, (_, literal) => literal ?? '*')}`;
}

/** @param {unknown} data */
const toBase64 = data => (data === undefined ? undefined
  : Buffer.from(/** @type {string} */ (typeof data === 'string' || data instanceof Buffer ? data : stringify(data))).toBase64());
/** @param {object | undefined} headers */
const headerTexts = headers => headers && Object.fromEntries(Object.entries(headers).filter(([, value]) => value !== undefined).map(([name, value]) => [name, String(value)]));

/** @param {RequestChanges | undefined} changes @param {string[]} alsoKnown */
function changesOf(changes, ...alsoKnown) {
  const { url, method, headers, postData } = only(changes, 'url', 'method', 'headers', 'postData', ...alsoKnown) ?? {};
  return parse(stringify({ url, method, headers: headerTexts(headers), postData: toBase64(postData) }));
}

/** What `route.fetch` and `page.request` give. @param {Exchange & {headers: Record<string, string>, body: string}} fetched */
export function fetchedResponse({ url, status, statusText, headers, body }) {
  const text = async () => Buffer.from(body, 'base64').toString();
  return withHints('response', addMethods({}, {
    url: () => url, status: () => status, statusText: () => statusText, headers: () => ({ ...headers }), ok: () => Number(status) >= 200 && Number(status) < 300,
    body: async () => Buffer.from(body, 'base64'), text, json: async () => parse(await text()),
  }));
}

class Route {
  #hold;
  /** @param {Hold} hold */
  constructor(hold) { this.#hold = hold; }
  /** @param {boolean} isAnswered */
  #settle(isAnswered) {
    const { settle } = this.#hold;
    if (!settle) throw new Error('the route has been answered already');
    this.#hold.settle = undefined;
    settle(isAnswered);
    return [this.#hold.tab.id, this.#hold.exchange.number];
  }
  request() { return trafficOf(this.#hold.tab, this.#hold.exchange).request; }
  async abort(reason = 'failed') {
    const known = ABORT_REASONS.find(each => each.toLowerCase() === reason);
    if (!known) throw new TypeError(`the reasons are: ${ABORT_REASONS.join(', ').toLowerCase()}`);
    await callDirectly('route.abort', ...this.#settle(true), known);
  }
  /** @param {RequestChanges} [changes] */
  async continue(changes) {
    Object.assign(this.#hold.changes, changesOf(changes));
    this.#settle(true);
    await sendOn(this.#hold);
  }
  /** @param {RequestChanges} [changes] */
  async fallback(changes) {
    Object.assign(this.#hold.changes, changesOf(changes));
    this.#settle(false);
  }
  /** @param {RequestChanges} [changes] */
  async fetch(changes) {
    const { tab, exchange } = this.#hold;
    return fetchedResponse(await callDirectly('route.sendOn', tab.id, exchange.number, { ...this.#hold.changes, ...changesOf(changes) }, true));
  }
  /** @param {{status?: number, headers?: object, contentType?: string, body?: unknown, json?: unknown, response?: object}} [options] */
  async fulfill(options) {
    const { status, headers, contentType, body, json, response } = only(options, 'status', 'headers', 'contentType', 'body', 'json', 'response') ?? {};
    const answer = {
      status, headers: headerTexts(headers), isFetched: response !== undefined,
      body: toBase64(json === undefined ? body : stringify(json)), contentType: contentType ?? (json === undefined ? undefined : 'application/json'),
    };
    await callDirectly('route.fulfill', ...this.#settle(true), answer);
  }
}
finishClass(Route, 'route');

/** @param {Hold} hold */
const sendOn = ({ tab, exchange, changes }) =>
  (Object.keys(changes).length ? callDirectly('route.sendOn', tab.id, exchange.number, changes, false) : callDirectly('route.pass', tab.id, exchange.number));

/** The latest route that fits is asked first. A handler that throws makes its request fail. @param {TabState} tab @param {TabEvent} event */
async function answerHeld(tab, { exchange, routes, isPreflight }) {
  /** @type {Hold} */
  const hold = { tab, exchange, changes: {} };
  try {
    for (const each of tab.routes.toReversed()) {
      if (!routes.includes(each.id) || each.times <= 0 || !urlTest(each.url)(exchange.url)) continue;
      if (isPreflight) return await callDirectly('route.permit', tab.id, exchange.number);
      each.times--;
      const { promise, resolve } = Promise.withResolvers(), route = new Route(hold);
      hold.settle = resolve;
      await each.handler(route, route.request());
      if (await promise) return;
    }
    await sendOn(hold);
  } catch (error) {
    await callDirectly('route.abort', tab.id, exchange.number, 'Failed').catch(caught);
    throw error;
  }
}

/** @param {TabState} tab @param {UrlPattern} url @param {Function} handler @param {{times?: number}} [options] */
export async function addRoute(tab, url, handler, options) {
  if (typeof handler !== 'function') throw new TypeError('route takes an address and a function');
  urlTest(url);
  const route = { id: ++lastRoute, url, handler, times: only(options, 'times')?.times ?? Infinity };
  if (!tab.listeners.some(each => each.kind === 'route')) addListener(tab, { kind: 'route', callback: (/** @type {TabEvent} */ event) => answerHeld(tab, event) });
  tab.routes.push(route);
  await call('playwright.route', tab.id, route.id, wildcardFor(url));
}

/** @param {TabState} tab @param {UrlPattern} [url] @param {Function} [handler] */
export async function removeRoutes(tab, url, handler) {
  const meant = tab.routes.filter(each => (url === undefined || String(each.url) === String(url)) && (handler ?? each.handler) === each.handler);
  tab.routes = tab.routes.filter(each => !meant.includes(each));
  await call('playwright.unroute', tab.id, meant.map(each => each.id));
}
