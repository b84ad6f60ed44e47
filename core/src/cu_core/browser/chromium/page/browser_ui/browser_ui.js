// What browser_ui.py can call in the page's own world.
import { stopAppLinks } from './app_links.js';
import { watchDrop, watchDrops } from './drops.js';
import { refusePermissions, watchPermissions } from './permissions.js';
import { standInForPickers } from './pickers.js';
import { endProbe, expectProbe, listenForProbe } from './probe.js';
import { standInForSheets, standing } from './stand_ins.js';

/** @type {WeakSet<object>} */
const coveredWindows = new WeakSet();

/** A window that the page opens is covered from here, since the page can print it before cu hears of it. @param {any} view */
function coverWindow(view) {
  // Another origin's window has no prototype to show.
  const realm = view && Object.getPrototypeOf(view);
  if (!realm || coveredWindows.has(realm)) return;
  coveredWindows.add(realm);
  standInForSheets(view);
  watchPermissions(view);
  standInForPickers(view);
  watchDrops(view);
  stopAppLinks(view, coverWindow);
}

export const browserUi = {
  endProbe,
  expectProbe,
  refusePermissions,
  watchDrop,
  /** @param {number} ms @param {boolean} isUnseen @param {(report: string) => void} [send] */
  standFor(ms, isUnseen, send) {
    Object.assign(standing, { until: Date.now() + ms, isUnseen }, send && { send });
    listenForProbe();
    coverWindow(window);
  },
  standDown() { standing.until = 0; },
};
