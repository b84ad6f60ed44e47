// `cua.flows`, and the frame in which a flow's script runs.
import { Error, Object, Proxy, Reflect, String } from '../builtins.js';
import { call } from '../cells.js';
import { addMethods, cua, forwarded, withHints } from '../cua.js';

addMethods(cua, { flows: withHints('cua.flows', addMethods({}, forwarded('cua.flows'))) });

/**
 * A misspelt parameter stops the flow. Otherwise a template would enter it as the text "undefined".
 * @param {object} params
 */
const onlyDeclared = params => new Proxy(params, {
  get(target, key) {
    // `await` and JSON test for these two.
    if (key in target || typeof key === 'symbol' || key === 'then' || key === 'toJSON') return Reflect.get(target, key);
    throw new Error(`params.${key} is not in the flow's header. Its parameters: ${Object.keys(target).join(', ') || 'none'}.`);
  },
});

Object.defineProperty(globalThis, '__cuFlow', {
  /** @param {object} params @param {() => number} line @param {(params: object) => Promise<unknown>} script */
  value: (params, line, script) => script(onlyDeclared(params)).then(
    value => call('flow.end', { value }),
    error => call('flow.end', { line: line(), error: String(error?.message || error), code: typeof error?.code === 'string' ? error.code : null }),
  ),
});
