// `page.request`, and a context's cookies. Both go through the page, so they are scripts and keep to its rules.
import { Date, Number, Object, String, TypeError, stringify } from '../../builtins.js';
import { only } from '../../cua.js';
import { Buffer, URL, URLSearchParams } from '../../globals.js';
import { WAITING, finishClass } from './basics.js';
import { addToClass } from './locators.js';
import { fetchedResponse } from './routes.js';

/** @param {{url: string, method: string, headers: object, body?: number[]}} wanted Its source runs in the page. */
async function fetchIn({ url, body, ...init }) {
  const window = /** @type {any} */ (globalThis), response = await window.fetch(url, { ...init, body: body && new window.Uint8Array(body) });
  const reader = new window.FileReader(), blob = new window.Blob([await response.arrayBuffer()]);
  await new window.Promise((/** @type {Function} */ done) => Object.assign(reader, { onloadend: done }).readAsDataURL(blob));
  const { status, statusText } = response;
  return { url: response.url, status, statusText, headers: Object.fromEntries(response.headers), body: reader.result.split(',')[1] ?? '' };
}

export class APIRequestContext {
  #tab;
  /** @param {TabState} tab */
  constructor(tab) { this.#tab = tab; }
  /** @param {string} url @param {{method?: string, headers?: object, params?: object, data?: any, form?: object}} [options] */
  async fetch(url, options) {
    const { method = 'GET', headers, params, data, form } = only(options, ...WAITING, 'method', 'headers', 'params', 'data', 'form') ?? {};
    const address = /** @type {URL & {search: string}} */ (new URL(url, this.#tab.page.url())), isJson = typeof data === 'object' && !(data instanceof Buffer);
    for (const [name, value] of new URLSearchParams(params)) address.searchParams.append(name, value);
    const body = form ? String(new URLSearchParams(form)) : isJson ? stringify(data) : data, type = form ? 'x-www-form-urlencoded' : isJson && 'json';
    const named = Object.fromEntries(Object.entries(headers ?? {}).map(([name, value]) => [name.toLowerCase(), value]));
    return fetchedResponse(await this.#tab.page.evaluate(fetchIn, {
      url: String(address), method, headers: { ...(type ? { 'content-type': `application/${type}` } : {}), ...named }, body: body === undefined ? body : [...Buffer.from(body)],
    }));
  }
}
addToClass(APIRequestContext, Object.fromEntries(['get', 'post', 'put', 'patch', 'delete', 'head'].map(name => [name,
  /** @this {APIRequestContext} @param {string} url @param {object} [options] */
  async function (url, options) { return this.fetch(url, { ...options, method: name.toUpperCase() }); },
])));
finishClass(APIRequestContext, 'request');

/** @param {any} page @param {Record<string, any>} cookie */
export async function addCookie(page, cookie) {
  const { name, value, url, domain, path = '/', expires = -1, httpOnly, secure, sameSite }
    = only(cookie, 'name', 'value', 'url', 'domain', 'path', 'expires', 'httpOnly', 'secure', 'sameSite');
  /** @param {string} address */
  const hostOf = address => /** @type {URL & {hostname: string}} */ (new URL(address)).hostname;
  const host = hostOf(page.url()), isShared = domain !== undefined && domain !== host;
  if (httpOnly || /;/.test(name + value) || (url && hostOf(url) !== host) || (isShared && !`.${host}`.endsWith(domain.replace(/^\.?/, '.')))) {
    throw new TypeError(`the cookie ${name} must be one that a script of ${host} could set: for that host, and not httpOnly`);
  }
  const parts = [`${name}=${value}`, `path=${path}`, isShared && `domain=${domain}`, secure && 'secure', sameSite && `samesite=${sameSite}`];
  const line = [...parts, expires >= 0 && `max-age=${Number(expires - Date.now() / 1000).toFixed()}`].filter(part => part).join(';');
  await page.evaluate((/** @type {string} */ text) => void (/** @type {any} */ (globalThis).document.cookie = text), line);
}
