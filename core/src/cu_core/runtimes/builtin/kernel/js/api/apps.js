// The app half of `cua`.
import { borrow } from '../cells.js';
import { addMethods, cua, forwarded, makers, methodsOf, withHints } from '../cua.js';

makers.app = (handle, properties) => withHints('app', addMethods(properties, methodsOf('app', handle)));

addMethods(cua, {
  computer: withHints('cua.computer', addMethods({ get target() { return borrow('platform'); } }, forwarded('cua.computer'))),
});
