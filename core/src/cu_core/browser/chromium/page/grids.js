// Reads a table or a grid as rows of cells. A grid may draw only those near the screen, so they are gathered as it scrolls.
import { bandOf, placeBands } from './bands.js';
import { withoutSortArrow } from './captions.js';
import { isDisabled } from './controls.js';
import { attributeOf, boxOf, descendantsOf, firstElementOf, isVisible, isWithin, matches, parentOf, rootOf, tagOf, tidy } from './dom.js';
import { Refusal } from './errors.js';
import { hasOwnText, hasRoomForMore } from './extent.js';
import { elementAt, indexOf } from './indexes.js';
import { plainTextOf } from './markdown.js';
import { givenName, nativeName, withoutSecrets } from './names.js';
import { sectionAt } from './sections.js';
import { refreshStyles } from './styles.js';
import { scrolls } from './walker.js';
import { isControl, outwards } from './widgets.js';

const TABLE = 'table:not([role=presentation], [role=none]), [role=table], [role=grid], [role=treegrid]';
const ROW = 'tr, [role=row]';
const CELL = 'td, th, [role=cell], [role=gridcell], [role=columnheader], [role=rowheader]';
const COLUMN_HEADER = 'thead th, thead td, [role=columnheader], tr:first-child:not(:has(td)) > th';
const LABELLED = 'img[alt], [aria-label], [title], svg:has(> title)';
const WRAPPER_LEVELS = 7;
const ROWS_COMPARED = 20;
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

/** @param {AnyElement} row */
const shownCellsOf = row => cellsOf(row).filter(each => each.checkVisibility());

/** @param {AnyElement} cell */
const spanOf = cell => /** @type {HTMLTableCellElement} */ (cell).colSpan ?? 1;

/** What the icons in a cell are called. A control speaks for its parts, and any other box leaves that to them. @param {AnyElement} cell */
function iconsIn(cell) {
  const labelOf = (/** @type {AnyElement} */ each) => tidy(attributeOf(each, 'alt') || givenName(each) || attributeOf(each, 'title') || nativeName(each, tagOf(each)));
  /** @type {AnyElement[]} */
  const all = [...cell.querySelectorAll(LABELLED)].filter(each => each.checkVisibility() && labelOf(each));
  const outer = all.filter(each => isControl(each) || !all.some(other => other !== each && each.contains(other)));
  return outer.filter(each => !outer.some(other => other !== each && other.contains(each))).map(labelOf).join(', ');
}

/** @param {AnyElement} cell */
function cellText(cell) {
  if (!firstElementOf(cell) && !rootOf(cell)) return tidy(withoutSecrets(cell, 'textContent'));
  const text = plainTextOf(cell);
  return text ? { '[x]': 'true', '[ ]': 'false' }[text] ?? text : iconsIn(cell);
}

/** A header's words without the state of its check box or filter, which would rename the column as it changed. @param {AnyElement} cell */
function headerText(cell) {
  if (!firstElementOf(cell) && !rootOf(cell)) return cellText(cell);
  return tidy(plainTextOf(cell, false)) || (cell.querySelector('select, input:not([type=checkbox])') ? '' : iconsIn(cell));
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

/** How many columns some rows fill, and how many without their empty ends. A lone cell may span any number. @param {AnyElement[]} rows */
function widthsOf(rows) {
  const spanned = (/** @type {AnyElement[]} */ cells) => cells.reduce((sum, cell) => sum + spanOf(cell), 0);
  return rows.map(shownCellsOf).filter(cells => cells.length > 1 || spanned(cells) === 1).reduce(([all, used], cells) => [
    Math.max(all, spanned(cells)), Math.max(used, spanned(cells.slice(0, cells.findLastIndex(cell => cell.textContent.trim()) + 1))),
  ], [0, 0]);
}

/** @param {AnyElement} one @param {AnyElement} later */
function hasTextBetween(one, later) {
  const walker = document.createTreeWalker(one.getRootNode(), NodeFilter.SHOW_TEXT);
  walker.currentNode = later;
  while (walker.previousNode() && one.compareDocumentPosition(walker.currentNode) === Node.DOCUMENT_POSITION_FOLLOWING) {
    if (/[\p{L}\p{N}]/u.test(walker.currentNode.textContent) && isVisible(parentOf(/** @type {AnyNode} */ (walker.currentNode)))) return true;
  }
  return false;
}

/** Whether a table's rows are those of a header that is a table of its own. It may keep a copy of that, for the widths. @param {AnyElement} body @param {AnyElement} head */
function isBodyOf(body, head) {
  const headers = rowsOf(head), outerOf = (/** @type {AnyElement} */ table) => parentOf(table).closest(TABLE);
  if (!headers.length || !headers.every(isHeaderRow) || isWithin(body, head) || (outerOf(head) && !isWithin(body, outerOf(head)))) return false;
  const rows = rowsOf(body), first = rows.slice(0, ROWS_COMPARED), wordsOf = (/** @type {AnyElement} */ row) => row.textContent.replace(/[^\p{L}\p{N}]/gu, '');
  if (rows.length && rows.every(isHeaderRow)) return false;
  const own = first.slice(0, Math.max(0, first.findIndex(row => !isHeaderRow(row)))).filter(row => cellsOf(row).length > 1 || cellsOf(headers[0]).length === 1);
  if (own.some(row => wordsOf(row) && boxOf(row).height > 1 && !headers.some(header => wordsOf(header) === wordsOf(row)))) return false;
  const [[headAll, headUsed], [bodyAll, bodyUsed]] = [headers, first].map(widthsOf);
  return (!bodyAll || (headUsed <= bodyAll && bodyUsed <= headAll)) && !hasTextBetween(head, body);
}

/** A header that stays while its rows scroll may be a table of its own. Gives the tables that belong with one. @param {AnyElement} table */
function partsOf(table) {
  const wrapper = outwards(parentOf(table)).take(WRAPPER_LEVELS).find(each => each.querySelectorAll(TABLE).length > 1);
  const all = wrapper ? [...wrapper.querySelectorAll(TABLE)].filter(isVisible) : [], place = all.indexOf(table);
  return [[table, all[place + 1]], [all[place - 1], table]].find(([head, body]) => head && body && isBodyOf(body, head)) ?? [table];
}

/** A single row inside a table that has headers only lays out a pager or some buttons. @param {AnyElement} table @param {AnyElement[]} among */
function isLayoutInside(table, among) {
  const outer = /** @type {HTMLTableElement} */ (parentOf(table).closest('table'));
  return among.includes(outer) && rowsOf(table).length < 2 && Array.prototype.slice.call(outer.rows, 0, ROWS_COMPARED).some(row => !row.contains(table) && isHeaderRow(row));
}

/** Each table that may be meant, in its parts. @param {number | null} index @returns {AnyElement[][]} */
function tablesAt(index) {
  const section = sectionAt(index), [element] = section;
  const around = outwards(element).filter(each => matches(each, TABLE)).toArray();
  if (around.length) return [partsOf(around.findLast(each => matches(each, '[role=grid], [role=treegrid]')) ?? around[0])];
  const inside = section.flatMap(part => [part, ...descendantsOf(part)]).filter(each => matches(each, TABLE) && isVisible(each) && !parentOf(each).closest('[role=grid], [role=treegrid]'));
  const tables = inside.filter(each => !isLayoutInside(each, inside)).map(partsOf).filter((parts, at, all) => all.findIndex(other => other[0] === parts[0]) === at);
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
 * @property {Map<number, import('./bands.js').Band>} bands By their places.
 * @property {Map<number, string[]>} headers Each column's, from the top.
 * @property {Map<number, string>} picked What a list in a column's header shows, for one that has no words.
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
  gathering = { parts, down, isVirtual, across: sideways || null, start: [down?.scrollTop, sideways?.scrollLeft], rows: new Map(), bands: new Map(), headers: new Map(), picked: new Map() };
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
  const { parts, down, rows, bands, headers, picked } = gathering;
  const origin = down && (down === document.scrollingElement ? 0 : boxOf(down).top) - down.scrollTop;
  /** For each column, a cell from a row above that reaches down, and for how many rows more. @type {[string, number][]} */
  let spanning = [];
  /** @type {Map<unknown, number>} */
  const reached = new Map();
  const drawn = parts.flatMap(rowsOf);
  /** @type {number} */
  let width;
  let isUnderHeader = false;
  /** @param {AnyElement} cell The only one in its row. */
  const isBand = cell => {
    if (spanOf(cell) === 1 && tagOf(cell) !== 'th' || /** @type {HTMLTableCellElement} */ (cell).rowSpan > 1) return false;
    width ??= widthsOf([...drawn.slice(0, ROWS_COMPARED), ...drawn.slice(-ROWS_COMPARED)])[0];
    return width > 1 && (isUnderHeader || (spanOf(cell) >= width && cell.closest('thead')?.rows.length !== 1));
  };
  /** @param {AnyElement} row @param {number} number @param {Map<number, unknown>} known */
  const placeOf = (row, number, known) => {
    const place = Number(row.ariaRowIndex) || (down ? Math.round(boxOf(row).top - origin) : number);
    return row.ariaRowIndex || !down ? place : [place - 1, place + 1].find(each => known.has(each)) ?? place;
  };
  drawn.forEach((row, number) => {
    /** @type {Map<number, string>} */
    const cells = new Map(spanning.flatMap(([text, left], at) => (left > 0 ? [[at, text]] : [])));
    spanning = spanning.map(([text, left]) => [text, left - 1]);
    // Pinned columns keep a row in several parts, which may not say where they start.
    let column = reached.get(row.ariaRowIndex ?? row) ?? 0;
    const shown = shownCellsOf(row), [first] = shown;
    if (shown.length === 1 && !cells.size && isBand(first)) {
      // A table inside it is told by its words, since its Markdown would bury them.
      const text = first.querySelector('table') ? withoutSecrets(first, 'innerText').trim() : cellText(first);
      const isAside = Boolean(matches(parentOf(row), 'tfoot') || (!isUnderHeader && row.closest('thead')));
      if (text) bands.set(placeOf(row, number, bands), bandOf(first, text, isAside));
      return;
    }
    const isHeader = isHeaderRow(row), namesColumns = isHeader && (!rows.size || Boolean(down));
    // A long table repeats its header, under each group or at its foot.
    const repeatsHeader = !namesColumns && isUnderHeader && shown.length > 1 && shown.every((cell, at) => tagOf(cell) === 'th'
      && (headers.get(at) ?? []).some(text => withoutSortArrow(text) === withoutSortArrow(headerText(cell))));
    if (repeatsHeader) return;
    for (const cell of shown) {
      if (cell.ariaColIndex) column = Number(cell.ariaColIndex) - 1;
      else while (cells.has(column)) column++;
      if (namesColumns && cell.querySelector('select')) picked.set(column, tidy(cellText(cell)));
      const text = namesColumns ? headerText(cell) : cellText(cell), { colSpan = 1, rowSpan = 1 } = /** @type {HTMLTableCellElement} */ (cell);
      for (let left = colSpan; left; left--, column++) {
        cells.set(column, isHeader || left === colSpan ? text : '');
        if (rowSpan > 1) spanning[column] = [cells.get(column), rowSpan - 1];
      }
    }
    reached.set(row.ariaRowIndex ?? row, column);
    if (namesColumns) {
      isUnderHeader = true;
      for (const [at, text] of cells) headers.set(at, [...new Set([...headers.get(at) ?? [], tidy(text)])]);
    } else if ([...cells.values()].some(Boolean)) {
      const near = placeOf(row, number, rows);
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

/** Scrolls back, and gives the header, the rows, what its bands say, and how many rows the table says that it has. */
export function endGathering() {
  const { parts, start, rows, bands, headers, picked } = gathering;
  moveGrid(start[0], start[1]);
  gathering = null;
  const columns = [...new Set([...headers.keys(), ...[...rows.values()].flatMap(cells => [...cells.keys()])])].sort((one, other) => one - other);
  const [written, bare] = [String, withoutSortArrow].map(form => columns.map(at => (headers.get(at) ?? []).filter(Boolean).map(text => form(text)).join(' ') || (picked.get(at) ?? '')));
  const places = bands.size ? [...new Set([...rows.keys(), ...bands.keys()])].sort((one, other) => one - other) : [];
  const { records, unplaced } = placeBands(places.flatMap(at => [...(bands.has(at) ? [bands.get(at)] : []), ...(rows.has(at) ? [null] : [])]));
  return {
    // An arrow may be all that tells two columns apart, as in "Traffic ↑" and "Traffic ↓".
    header: bare.map((name, at) => (bare.some((other, place) => other === name && written[place] !== written[at]) ? written[at] : name).toWellFormed()),
    rows: [...rows].sort(([one], [other]) => one - other).map(([, cells]) => columns.map(at => (cells.get(at) ?? '').toWellFormed())),
    beside: records.map(({ group, below }) => [group.toWellFormed(), below.toWellFormed()]),
    unplaced: unplaced.map(text => text.toWellFormed()),
    declared: Math.max(0, Number(parts.at(-1).ariaRowCount) - bands.size - rowsOf(parts.at(-1)).filter(row => isHeaderRow(row) && !(bands.size && cellsOf(row).length === 1)).length),
  };
}

/** Pagers often mark their last page only by a class. @param {number} index */
export const turnsPage = index => !isDisabled(elementAt(index)) && !elementAt(index).closest('[class*=disabled i]:is(a, li, button, span)');
