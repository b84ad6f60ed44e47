// The app half of `cua`.
import { borrow } from '../cells.js';
import { addMethods, callOperation, cua, forwarded, makers, methodsOf, withHints } from '../cua.js';

makers.app = (handle, properties) => withHints('app', addMethods(properties, {
  ...methodsOf('app', handle),
  // Parts spare the model's context. Text that is not printed is for the cell's own code, which wants all of it.
  /** @param {{emit?: boolean}} [options] @param {unknown[]} rest */
  getText: (options, ...rest) =>
    callOperation('app.getText', handle, options?.emit === false ? { length: 2 ** 31, ...options } : options, ...rest),
}));

addMethods(cua, {
  computer: withHints('cua.computer', addMethods({ get target() { return borrow('platform'); } }, forwarded('cua.computer'))),
});
