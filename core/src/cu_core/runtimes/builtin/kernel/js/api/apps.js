// The app half of `cua`.
import { borrow, call } from '../cells.js';
import { addMethods, cua, forwarded, readers, withHints } from '../cua.js';

const APP_ACTIONS = ['click', 'drag', 'scroll', 'pressKey', 'typeText', 'paste', 'setValue', 'selectText', 'performSecondaryAction'];

/** @param {{handle: unknown}} app */
function makeApp({ handle, ...shown }) {
  return withHints('app', addMethods(shown, { ...readers('app', handle), ...forwarded('app', APP_ACTIONS, handle) }));
}

addMethods(cua, {
  ...forwarded('cua', ['listApps', 'listWindows']),
  /** @param {unknown[]} args */
  getApp: async (...args) => makeApp(await call('cua.getApp', ...args)),
  computer: withHints('cua.computer', addMethods(
    { get target() { return borrow('platform'); } },
    forwarded('cua.computer', ['launch_app']),
  )),
});
