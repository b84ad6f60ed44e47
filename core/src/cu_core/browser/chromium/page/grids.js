// Reads a table or a grid as rows of cells. A grid may draw only those near the screen, so they are gathered as it scrolls.
import { isDisabled } from './controls.js';
import { attributeOf, boxOf, descendantsOf, firstElementOf, isVisible, isWithin, matches, parentOf, rootOf, tidy } from './dom.js';
import { Refusal } from './errors.js';
import { hasOwnText, hasRoomForMore } from './extent.js';
import { elementAt, indexOf } from './indexes.js';
import { plainTextOf } from './markdown.js';
import { givenName, withoutSecrets } from './names.js';
import { sectionAt } from './sections.js';
import { refreshStyles } from './styles.js';
import { scrolls } from './walker.js';
import { outwards } from './widgets.js';

const TABLE = 'table:not([role=presentation], [role=none]), [role=table], [role=grid], [role=treegrid]';
const ROW = 'tr, [role=row]';
const CELL = 'td, th, [role=cell], [role=gridcell], [role=columnheader], [role=rowheader]';
const COLUMN_HEADER = 'thead th, thead td, [role=columnheader], tr:first-child:not(:has(td)) > th';
const WRAPPER_LEVELS = 7;
const GRID_STEP = 0.9;

/** Lists with no roles, whose children are rows and whose texts are cells. @type {WeakSet<Element>} */
const plainLists = new WeakSet();

/** The cell of a row that stands under a column's header. @param {AnyElement} header @param {AnyElement} row @returns {AnyElement | undefined} */
export function cellUnder(header, row) {
  const top = header.closest('th, thead td, [role=columnheader]');
  if (!top || !matches(row, ROW)) return undefined;
  const { left, width, top: level } = boxOf(top), middle = left + width / 2, grid = row.closest(TABLE);
  // Pinned columns keep one row in several parts.
  const parts = row.ariaRowIndex && grid ? grid.querySelectorAll(`[aria-rowindex="${CSS.escape(row.ariaRowIndex)}"]`) : [row];
  const isOwn = !grid || isWithin(top, grid) || (!grid.querySelector('th, [role=columnheader]') && level <= boxOf(row).top);
  return isOwn ? [...parts].flatMap(cellsOf).find(cell => boxOf(cell).left <= middle && middle < boxOf(cell).right) : undefined;
}

/** The words of the header over an element, or '' if it has none. @param {AnyElement} element */
export function columnOf(element) {
  const row = element.closest(ROW), table = row?.closest(TABLE);
  const header = table && [...table.querySelectorAll(COLUMN_HEADER)].findLast(each => {
    const cell = each.textContent.trim() && !isWithin(each, row) && cellUnder(each, row);
    return cell && isWithin(element, cell);
  });
  return header ? tidy(withoutSecrets(header, 'innerText')).toWellFormed() : '';
}

/** @param {AnyElement} row @returns {AnyElement[]} */
function cellsOf(row) {
  if (plainLists.has(parentOf(row))) return [row, ...descendantsOf(row)].filter(each => hasOwnText(each) && !outwards(parentOf(each)).some(outer => outer !== parentOf(row) && isWithin(outer, row) && hasOwnText(outer)));
  return row instanceof HTMLTableRowElement ? [...row.cells] : [...row.querySelectorAll(CELL)].filter(cell => cell.closest(ROW) === row);
}

/** @param {AnyElement} cell */
function cellText(cell) {
  if (!firstElementOf(cell) && !rootOf(cell)) return tidy(withoutSecrets(cell, 'textContent'));
  const text = plainTextOf(cell);
  if (text) return { '[x]': 'true', '[ ]': 'false' }[text] ?? text;
  const drawn = cell.querySelector('img[alt], [aria-label], [title]');
  return drawn ? tidy(attributeOf(drawn, 'alt') ?? (givenName(drawn) || attributeOf(drawn, 'title') || '')) : '';
}

/** @param {AnyElement} table @returns {AnyElement[]} */
function rowsOf(table) {
  const isOwn = (/** @type {AnyElement} */ row) => matches(table, '[role=grid], [role=treegrid]') || outwards(row).find(outer => matches(outer, TABLE)) === table;
  const rows = plainLists.has(table) ? [...table.children] : descendantsOf(table).filter(each => matches(each, ROW) && isOwn(each));
  return rows.filter(each => each.checkVisibility() && attributeOf(each, 'aria-hidden') !== 'true');
}

/** The list in an area that draws only the rows near the screen: the element with the most children. @param {AnyElement[]} among */
function virtualListIn(among) {
  const area = among.find(each => each.scrollHeight > each.clientHeight && scrolls(getComputedStyle(each).overflowY) && isVisible(each) && hasRoomForMore(each));
  const list = area && [area, ...descendantsOf(area)].reduce((most, each) => (each.childElementCount > most.childElementCount ? each : most));
  return list && !list.closest(TABLE) ? [[(plainLists.add(list), list)]] : [];
}

/** @param {AnyElement} row */
function isHeaderRow(row) {
  if (row.closest('thead')) return true;
  const cells = cellsOf(row), heads = cells.filter(cell => matches(cell, 'th:not([scope=row]), [role=columnheader]'));
  // Below a table's own head, such a row only names a group. And a lone one before an empty cell is a key with no value.
  if (row.closest('table')?.tHead || (heads.length === 1 && cells.length > 1 && heads[0] === cells[0] && matches(heads[0], 'th'))) return false;
  return heads.length > 0 && cells.every(cell => matches(cell, 'th, [role=columnheader]') || !cell.textContent.trim());
}

/** A header that stays while its rows scroll may be a table of its own. Gives the tables that belong with one. @param {AnyElement} table */
function partsOf(table) {
  const isOnlyHeader = (/** @type {AnyElement} */ each) => rowsOf(each).length > 0 && rowsOf(each).every(isHeaderRow);
  const wrapper = outwards(parentOf(table)).take(WRAPPER_LEVELS).find(each => each.querySelectorAll(TABLE).length > 1);
  const all = wrapper ? [...wrapper.querySelectorAll(TABLE)].filter(isVisible) : [], place = all.indexOf(table);
  const [head, body] = isOnlyHeader(table) ? [table, all[place + 1]] : [all[place - 1], table];
  return head && body && !isWithin(body, head) && isOnlyHeader(head) && !isOnlyHeader(body) ? [head, body] : [table];
}

/** Each table that may be meant, in its parts. @param {number | null} index @returns {AnyElement[][]} */
function tablesAt(index) {
  const section = sectionAt(index), [element] = section;
  const around = outwards(element).filter(each => matches(each, TABLE)).toArray();
  if (around.length) return [partsOf(around.findLast(each => matches(each, '[role=grid], [role=treegrid]')) ?? around[0])];
  const inside = section.flatMap(part => [part, ...descendantsOf(part)]).filter(each => matches(each, TABLE) && isVisible(each) && !parentOf(each).closest('[role=grid], [role=treegrid]'));
  const tables = inside.map(partsOf).filter((parts, at, all) => all.findIndex(other => other[0] === parts[0]) === at);
  if (!tables.length) tables.push(...virtualListIn([...section.flatMap(part => descendantsOf(part)), ...outwards(element)]));
  if (!tables.length) throw new Refusal(`${index === null ? 'the page' : `element ${index}`} has no table or grid. getText reads other lists.`);
  const inContent = tables.filter(([first]) => !first.closest('nav, aside, header, footer, [role=navigation]'));
  return inContent.length ? inContent : tables;
}

/**
 * @typedef {object} Gathering
 * @property {AnyElement[]} parts
 * @property {AnyElement | null} down @property {AnyElement | null} across What scrolls, where rows or columns are not drawn.
 * @property {boolean} isVirtual
 * @property {number[]} start Where those stood.
 * @property {Map<number, Map<number, string>>} rows By their places.
 * @property {Map<number, string[]>} headers Each column's, from the top.
 */
/** @type {Gathering} */
let gathering = null;

export const hasTable = () => descendantsOf(document).some(each => matches(each, TABLE) && isVisible(each));

/** Gives whether it scrolls to draw more, or a line for each table if several may be meant. @param {number | null} index */
export function beginGathering(index) {
  refreshStyles();
  const tables = tablesAt(index), [parts] = tables;
  if (tables.length > 1) return tables.map(([first]) => `${indexOf(first)} table ${tidy(withoutSecrets(first, 'innerText')).slice(0, 80).toWellFormed()}`);
  const table = parts.at(-1), rows = rowsOf(table), last = rows.findLast(row => !isHeaderRow(row));
  const around = last ? [...outwards(last)] : [];
  const scroller = around.find(each => each.scrollHeight > each.clientHeight + 1 && (each === document.scrollingElement || scrolls(getComputedStyle(each).overflowY)));
  const declared = Number(table.ariaRowCount), lacksRows = declared < 0 || declared > new Set(rows.map(row => row.ariaRowIndex ?? row)).size;
  const drawn = last ? boxOf(last).bottom - boxOf(rows.find(row => !isHeaderRow(row))).top : 0;
  const isOwn = scroller && scroller !== document.scrollingElement && around.indexOf(scroller) <= around.indexOf(table) + WRAPPER_LEVELS;
  const isVirtual = scroller && (lacksRows || hasRoomForMore(scroller) || (isOwn && drawn < scroller.scrollHeight - scroller.clientHeight));
  const down = isVirtual || isOwn ? scroller : null; // One that holds all its rows may add more at its end.
  const sideways = last && cellsOf(last)[0]?.ariaColIndex && around.find(each => each.scrollWidth > each.clientWidth + 1 && scrolls(getComputedStyle(each).overflowX));
  gathering = { parts, down, isVirtual, across: sideways || null, start: [down?.scrollTop, sideways?.scrollLeft], rows: new Map(), headers: new Map() };
  moveGrid(0, 0);
  return Boolean(down || sideways);
}

/** @param {number} top @param {number} left */
function moveGrid(top, left) {
  gathering.down?.scrollTo({ top, behavior: 'instant' });
  gathering.across?.scrollTo({ left, behavior: 'instant' });
}

/** Notes the cells that are drawn now. */
function gatherDrawn() {
  const { parts, down, rows, headers } = gathering;
  const origin = down && (down === document.scrollingElement ? 0 : boxOf(down).top) - down.scrollTop;
  /** For each column, a cell from a row above that reaches down, and for how many rows more. @type {[string, number][]} */
  let spanning = [];
  /** @type {Map<unknown, number>} */
  const reached = new Map();
  parts.flatMap(rowsOf).forEach((row, number) => {
    /** @type {Map<number, string>} */
    const cells = new Map(spanning.flatMap(([text, left], at) => (left > 0 ? [[at, text]] : [])));
    spanning = spanning.map(([text, left]) => [text, left - 1]);
    // Pinned columns keep a row in several parts, which may not say where they start.
    let column = reached.get(row.ariaRowIndex ?? row) ?? 0;
    const isHeader = isHeaderRow(row);
    for (const cell of cellsOf(row).filter(each => each.checkVisibility())) {
      if (cell.ariaColIndex) column = Number(cell.ariaColIndex) - 1;
      else while (cells.has(column)) column++;
      const text = cellText(cell), { colSpan = 1, rowSpan = 1 } = /** @type {HTMLTableCellElement} */ (cell);
      for (let left = colSpan; left; left--, column++) {
        cells.set(column, isHeader || left === colSpan ? text : '');
        if (rowSpan > 1) spanning[column] = [cells.get(column), rowSpan - 1];
      }
    }
    reached.set(row.ariaRowIndex ?? row, column);
    if (isHeader && (!rows.size || down)) {
      for (const [at, text] of cells) headers.set(at, [...new Set([...headers.get(at) ?? [], tidy(text)])]);
    } else if ([...cells.values()].some(Boolean)) {
      const place = Number(row.ariaRowIndex) || (down ? Math.round(boxOf(row).top - origin) : number);
      const near = row.ariaRowIndex || !down ? place : [place - 1, place + 1].find(each => rows.has(each)) ?? place;
      rows.set(near, new Map([...rows.get(near) ?? [], ...cells]));
    }
  });
}

/** Gives whether rows fill the part that is scrolled to, and whether any is a blank or a copy that only holds a place. */
export function howGridIsDrawn() {
  const { parts, down } = gathering, rows = rowsOf(parts.at(-1)).filter(row => !isHeaderRow(row) && cellsOf(row).length);
  const isPage = !down || down === document.scrollingElement, view = isPage ? new DOMRect(0, 0, innerWidth, innerHeight) : boxOf(down);
  const boxes = rows.map(row => boxOf(row)), slack = (boxes[0]?.height ?? 0) * 3, whole = isPage ? boxOf(parts.at(-1)) : view;
  const bottom = down && down.scrollTop + down.clientHeight >= down.scrollHeight - 1 ? view.top + view.height / 2 : Math.min(view.bottom, whole.bottom);
  const fills = !gathering.isVirtual || (boxes.some(box => box.top <= Math.max(view.top, whole.top) + slack) && boxes.some(box => box.bottom >= bottom - slack / 3));
  return [fills, rows.some((row, at) => row.ariaBusy === 'true' || !row.textContent.trim() || row.textContent === rows[at - 1]?.textContent)];
}

/** Notes what is drawn and scrolls on. Gives whether there was further to go, and how many rows there are so far. */
export function gatherMore() {
  refreshStyles();
  gatherDrawn();
  const { down, across, rows } = gathering, [top, left] = [down?.scrollTop ?? 0, across?.scrollLeft ?? 0];
  if (across) moveGrid(top, left + across.clientWidth * GRID_STEP);
  if (across && across.scrollLeft > left) return [true, rows.size];
  if (down) moveGrid(gathering.isVirtual ? top + Math.min(down.clientHeight, innerHeight) * GRID_STEP : down.scrollHeight, 0);
  return [Boolean(down) && down.scrollTop > top, rows.size];
}

/** Scrolls back, and gives the header, the rows, and how many rows the table says that it has. */
export function endGathering() {
  const { parts, start, rows, headers } = gathering;
  moveGrid(start[0], start[1]);
  gathering = null;
  const columns = [...new Set([...headers.keys(), ...[...rows.values()].flatMap(cells => [...cells.keys()])])].sort((one, other) => one - other);
  return {
    header: columns.map(at => (headers.get(at) ?? []).filter(Boolean).join(' ').toWellFormed()),
    rows: [...rows].sort(([one], [other]) => one - other).map(([, cells]) => columns.map(at => (cells.get(at) ?? '').toWellFormed())),
    declared: Math.max(0, Number(parts.at(-1).ariaRowCount) - rowsOf(parts.at(-1)).filter(isHeaderRow).length),
  };
}

/** Pagers often mark their last page only by a class. @param {number} index */
export const turnsPage = index => !isDisabled(elementAt(index)) && !elementAt(index).closest('[class*=disabled i]:is(a, li, button, span)');
