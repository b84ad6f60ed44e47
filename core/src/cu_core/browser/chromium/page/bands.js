// A band is a row with one cell across its table. It is no record: it heads a group, adds to the row above, or is a pager.
import { matches, tidy } from './dom.js';

const MOST_CONTROLS_IN_HEADING = 2;
const BOLD = 600;

/** @typedef {{text: string, looks: string, isAside: boolean, mayHead: boolean, isStrong: boolean}} Band */

/** @param {AnyElement} cell @param {string} text @param {boolean} isAside It is the table's title or its footer. @returns {Band} */
export function bandOf(cell, text, isAside) {
  const { fontSize, fontWeight, paddingLeft, textAlign } = getComputedStyle(cell), holdsTable = cell.querySelector('table') !== null;
  return {
    text, isAside, looks: [cell.localName, fontSize, fontWeight, paddingLeft, textAlign].join(),
    mayHead: !holdsTable && cell.querySelectorAll('a[href], button, select, input').length <= MOST_CONTROLS_IN_HEADING,
    isStrong: matches(cell, 'th, [role=rowheader], [role=columnheader]') || Number(fontWeight) >= BOLD,
  };
}

/**
 * Gives each record's group and the text below it, and the texts of the bands that belong to no record.
 * @param {(Band | null)[]} rows From the top, with null for a record.
 */
export function placeBands(rows) {
  /** @type {{group: string, below: string}[]} */
  const records = [];
  const unplaced = new Set(rows.filter(Boolean)), first = rows.indexOf(null), last = rows.lastIndexOf(null);
  // Plain cells are headings only in a table that opens with one.
  const headingLooks = new Set(rows.slice(0, Math.max(first, 0)).filter(band => band.mayHead && !band.isAside).map(band => band.looks));
  /** The headings in force, from the outermost. @type {Band[]} */
  let headings = [];
  let hasTextsBelow = false;
  rows.forEach((band, at) => {
    // A subtotal closes a group, and may be as bold as the heading that follows it.
    const closesGroup = headings.length > 0 && rows[at - 1] === null && rows[at + 1] !== null;
    if (!band) {
      for (const heading of headings) unplaced.delete(heading);
      records.push({ group: headings.map(heading => tidy(heading.text)).join(' / '), below: '' });
    } else if (band.isAside) {
      // It belongs to the whole table.
    } else if (band.mayHead && (headingLooks.has(band.looks) || (band.isStrong && !closesGroup))) {
      headingLooks.add(band.looks);
      const peer = headings.findIndex(heading => heading.looks === band.looks), isInner = headings.at(-1) === rows[at - 1];
      headings = [...headings.slice(0, peer < 0 && isInner ? Infinity : peer), band];
    } else if (rows[at - 1] === null && (at < last || hasTextsBelow)) {
      records.at(-1).below = band.text;
      hasTextsBelow = unplaced.delete(band);
    }
  });
  return { records, unplaced: [...unplaced].map(band => band.text) };
}
