// Requests and responses. Their headers and bodies are fetched when asked for, which is when approval is sought.
import { Object, String, parse } from '../../builtins.js';
import { call, callNow } from '../../cells.js';
import { Buffer, URLSearchParams } from '../../globals.js';
import { finishClass } from './basics.js';
import { frameWithId } from './frames.js';

const MAX_REQUESTS = 1000;

/** One object stands for a request throughout. @param {TabState} tab @param {Exchange} exchange @returns {{request: Request, response: Response}} */
export function trafficOf(tab, exchange) {
  if (!tab.requests.has(exchange.number)) {
    const request = new Request(tab, exchange);
    tab.requests.set(exchange.number, { exchange, request, response: new Response(tab, exchange, request) });
    if (tab.requests.size > MAX_REQUESTS) tab.requests.delete(tab.requests.keys().next().value ?? 0);
  }
  const known = /** @type {any} */ (tab.requests.get(exchange.number));
  Object.assign(known.exchange, exchange);
  return known;
}

/** What a request and a response share. */
class Message {
  #read;
  /** @param {TabState} tab @param {Exchange} exchange @param {'request' | 'response'} side */
  constructor(tab, exchange, side) {
    this.#read = { tab, exchange, side };
    this.summary = `${side === 'request' ? exchange.method : 'to'} ${exchange.url}`;
  }
  url() { return this.#read.exchange.url; }
  frame() { return frameWithId(this.#read.tab, this.#read.exchange.frame); }
  /** @returns {Record<string, string>} */
  headers() { return callNow('network.headers', this.#read.tab.id, this.#read.exchange.number, this.#read.side); }
  async allHeaders() { return this.headers(); }
  async headersArray() { return Object.entries(this.headers()).map(([name, value]) => ({ name, value })); }
  /** @param {string} name */
  async headerValue(name) { return this.headers()[String(name).toLowerCase()] ?? null; }
}
finishClass(Message, 'request');

class Request extends Message {
  #tab;
  #exchange;
  /** @param {TabState} tab @param {Exchange} exchange */
  constructor(tab, exchange) {
    super(tab, exchange, 'request');
    this.#tab = tab;
    this.#exchange = exchange;
  }
  method() { return this.#exchange.method; }
  resourceType() { return this.#exchange.type; }
  isNavigationRequest() { return this.#exchange.type === 'document'; }
  failure() { return this.#exchange.failure ? { errorText: this.#exchange.failure } : null; }
  timing() { return { responseEnd: callNow('network.exchange', this.#tab.id, this.#exchange.number, 'request').ms ?? -1 }; }
  redirectedFrom() {
    const { earlier } = this.#exchange;
    return earlier ? trafficOf(this.#tab, callNow('network.exchange', this.#tab.id, earlier, 'request')).request : null;
  }
  postDataBuffer() {
    return this.#exchange.hasPost ? Buffer.from(callNow('network.body', this.#tab.id, this.#exchange.number, 'request'), 'base64') : null;
  }
  postData() { return this.postDataBuffer()?.toString() ?? null; }
  postDataJSON() {
    const text = this.postData();
    if (text === null) return null;
    return this.headers()['content-type']?.includes('x-www-form-urlencoded') ? Object.fromEntries(new URLSearchParams(text)) : parse(text);
  }
  async response() {
    const exchange = await call('network.exchange', this.#tab.id, this.#exchange.number, 'response'), { response } = trafficOf(this.#tab, exchange);
    return exchange.status ? response : null;
  }
}
finishClass(Request, 'request', { sizes: 'tab.dev.network() gives each request\'s bytes.', redirectedTo: 'Use redirectedFrom() on the later request.' });

class Response extends Message {
  #id;
  #exchange;
  #request;
  /** @param {TabState} tab @param {Exchange} exchange @param {Request} request */
  constructor(tab, exchange, request) {
    super(tab, exchange, 'response');
    this.#id = tab.id;
    this.#exchange = exchange;
    this.#request = request;
  }
  request() { return this.#request; }
  status() { return this.#exchange.status ?? 0; }
  statusText() { return this.#exchange.statusText; }
  ok() { return this.status() >= 200 && this.status() < 300; }
  async finished() { return (await call('network.exchange', this.#id, this.#exchange.number, 'end'), null); }
  async body() { return Buffer.from(await call('network.body', this.#id, this.#exchange.number, 'response'), 'base64'); }
  async text() { return (await this.body()).toString(); }
  async json() { return parse(await this.text()); }
}
finishClass(Response, 'response');
