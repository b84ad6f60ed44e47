// Whether the page takes the files that cu drops on it. Many pages cancel every drag, so only reading them counts.
import { afterPage, standIn } from './stand_ins.js';

const drop = { isUnderWay: false, isAccepted: false, isTaken: false };

/** Gives what has happened since the last call. @param {boolean} isUnderWay */
export function watchDrop(isUnderWay) {
  const seen = { ...drop };
  Object.assign(drop, { isUnderWay, isAccepted: false, isTaken: false });
  return seen;
}

/** @param {any} view */
export function watchDrops(view) {
  /** @param {any} owner @param {string} name */
  const noteReading = (owner, name) => standIn(owner, name, (real, args) => {
    const read = real(...args); // Before the drop, these give nothing.
    drop.isTaken ||= Boolean(read && read.length !== 0);
    return read;
  });
  noteReading(view.DataTransfer.prototype, 'files');
  for (const name of ['getAsFile', 'webkitGetAsEntry', 'getAsFileSystemHandle']) noteReading(view.DataTransferItem.prototype, name);
  view.addEventListener('dragover', (/** @type {Event} */ event) => {
    if (drop.isUnderWay) view.setTimeout(() => { drop.isAccepted = event.defaultPrevented; });
  }, true);
  // Chrome opens a file whose drop is not cancelled.
  afterPage(view, 'drop', event => drop.isUnderWay && event.preventDefault());
}
