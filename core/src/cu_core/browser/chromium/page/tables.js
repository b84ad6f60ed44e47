// A cell that spans rows holds a place in each, which the later rows' markup leaves out.

/** How many such places come before each cell, for each table section of this read. @type {Map<Element, Map<Element, number>>} */
const skipped = new Map();
export const forgetTables = () => skipped.clear();

/** @param {HTMLTableSectionElement} section */
function placesSkippedIn(section) {
  /** @type {Map<Element, number>} */
  const found = new Map();
  if (!section.querySelector(':scope > tr > [rowspan]')) return found;
  /** For each column, the row at which it is free again. @type {number[]} */
  const freeAt = [];
  [...section.rows].forEach((row, number) => {
    let column = 0;
    for (const cell of row.cells) {
      const start = column;
      while (freeAt[column] > number) column++;
      found.set(cell, column - start);
      for (let left = cell.colSpan; left; left--) freeAt[column++] = cell.rowSpan ? number + cell.rowSpan : Infinity;
    }
  });
  return found;
}

/** @param {Element} cell */
export function placesBefore(cell) {
  const section = cell.parentElement?.parentElement;
  if (!(section instanceof HTMLTableSectionElement)) return 0;
  if (!skipped.has(section)) skipped.set(section, placesSkippedIn(section));
  return skipped.get(section).get(cell) ?? 0;
}
