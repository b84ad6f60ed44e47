// `cua.flows`, and the frame in which a flow's script runs.
import { Object, String } from '../builtins.js';
import { call } from '../cells.js';
import { addMethods, cua, forwarded, withHints } from '../cua.js';

addMethods(cua, { flows: withHints('cua.flows', addMethods({}, forwarded('cua.flows'))) });

Object.defineProperty(globalThis, '__cuFlow', {
  /** @param {object} params @param {() => number} line @param {(params: object) => Promise<unknown>} script */
  value: (params, line, script) => script(params).then(
    value => call('flow.end', { value }),
    error => call('flow.end', { line: line(), error: String(error?.message || error), code: typeof error?.code === 'string' ? error.code : null }),
  ),
});
