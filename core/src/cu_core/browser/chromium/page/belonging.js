// Whether an element belongs to the row, the section or the menu that a path such as "Ada > Delete" names.
import { opensList } from './captions.js';
import { attributeOf, boxOf, drawnIn, firstElementOf, isWithin, matches, nextElementOf, parentOf, tagOf } from './dom.js';
import { hasOwnText } from './extent.js';
import { floats } from './foreground.js';
import { HEADING, sectionOf } from './sections.js';
import { isControl, outwards } from './widgets.js';

export const ITEM = 'tr, li, article, [role=row], [role=listitem], [role=article], [role=treeitem]';
const BRANCH = '[role=treeitem][aria-expanded]';
const PANE = 'ul, [role=menu], [role=listbox], [role=region], [role=group]';

/** @param {AnyElement} element */
export const isOpener = element => element.closest('[role=menuitem], [role=tab], [role=menu] li, summary') !== null || matches(element, BRANCH)
  || (!matches(element, ITEM) && (element.ariaExpanded !== null || opensList(element)));

/** An item that holds nothing else, as in a row's list of buttons, is passed over. @param {AnyElement} element */
export const rowAround = element => outwards(element).drop(1)
  .find(each => matches(each, ITEM) && each.textContent.trim().length > element.textContent.trim().length);

/** A tree nests its items, or lists them with their levels. @param {AnyElement} element @param {AnyElement} branch */
export function isInBranch(element, branch) {
  const parts = [branch];
  for (let next = nextElementOf(branch); next && (matches(next, '[role=group]') || Number(next.ariaLevel) > Number(branch.ariaLevel ?? Infinity)); next = nextElementOf(next)) parts.push(next);
  return element !== branch && parts.some(part => isWithin(element, part));
}

/**
 * Those in what a menu, a tab or a disclosure has opened. None while it is closed.
 * @template {{element: AnyElement}} T
 * @param {AnyElement} opener @param {T[]} candidates
 */
export function openedBy(opener, candidates) {
  const others = candidates.filter(each => each.element !== opener), summary = opener.closest('summary');
  /** @param {(AnyElement | null)[]} panes */
  const inAny = panes => others.filter(each => panes.some(pane => pane && isWithin(each.element, pane)));
  if (opener.ariaExpanded === 'false' || opener.ariaSelected === 'false' && matches(opener, '[role=tab]')) return [];
  if (summary) return inAny([summary.parentElement]);
  const root = /** @type {Document} */ (opener.getRootNode()), parent = parentOf(opener);
  const named = (attributeOf(opener, 'aria-controls') ?? '').split(' ').map(id => root.getElementById(id)).filter(pane => pane?.checkVisibility());
  if (inAny(named).length) return inAny(named);
  if (matches(opener, '[role=tab]')) return named.length ? [] : others.filter(each => opener.compareDocumentPosition(each.element) & (Node.DOCUMENT_POSITION_FOLLOWING | Node.DOCUMENT_POSITION_DISCONNECTED));
  const next = nextElementOf(opener) ?? nextElementOf(parent), isOpen = opener.ariaExpanded === 'true';
  const beside = inAny([opener, next && (isOpen || matches(next, PANE)) && !matches(next, ITEM) ? next : null]);
  return beside.length ? beside : others.filter(each => floats(each.element) && !isWithin(opener, each.element.closest('[role=menu], [role=listbox], [role=dialog]') ?? each.element));
}

/** A form may put several captions in one row, each before its value. @param {AnyElement} cell @param {AnyElement} caption @param {AnyElement} row */
function isInOtherPair(cell, caption, row) {
  const isCaption = (/** @type {AnyElement} */ each) => each.textContent.trim() !== '' && !each.querySelector('input, select, textarea, button')
    && (matches(each, 'th, [role=rowheader], :has(> label:only-child)') || each.textContent.trim().endsWith(':'));
  const cells = [...row.children], starts = cells.filter((each, at) => isCaption(each) && cells[at + 1] && !isCaption(cells[at + 1]));
  if (starts.length < 2 || !starts.includes(caption) || cells.filter(isCaption).length > starts.length) return false;
  return starts.findLast(start => cells.indexOf(start) <= cells.indexOf(cell)) !== caption;
}

/**
 * Whether an element in a box that holds the anchor goes with something else there: an inner row, a later heading, or
 * a text of the anchor's kind that is nearer to it.
 * @param {AnyElement} element @param {AnyElement} anchor @param {AnyElement} box
 */
export function isAnothers(element, anchor, box) {
  const pathTo = (/** @type {AnyElement} */ inner) => outwards(inner).toArray().slice(0, outwards(inner).toArray().indexOf(box));
  const [toAnchor, toElement] = [anchor, element].map(pathTo), [own, branch] = [toAnchor.at(-1), toElement.at(-1)];
  const isWorded = (/** @type {AnyElement} */ each) => hasOwnText(each) && !outwards(each).take(3).some(isControl);
  if (anchor.closest(ITEM) && toElement.some(each => each !== element && matches(each, ITEM) && [each, ...drawnIn(each)].some(isWorded))) return true;
  if (!own || !branch) return false;
  if (matches(box, 'tr, [role=row]')) return isInOtherPair(branch, own, box);
  if (own === anchor.closest(HEADING) && branch.compareDocumentPosition(own) & Node.DOCUMENT_POSITION_PRECEDING) return !sectionOf(own).some(part => isWithin(element, part)) && nextElementOf(own) !== branch;
  const shapeOf = (/** @type {AnyElement} */ each) => `${tagOf(each)} ${attributeOf(each, 'class')} ${firstElementOf(each) && tagOf(firstElementOf(each))}`;
  if (firstElementOf(own) && branch !== element && shapeOf(branch) === shapeOf(own)) return true;
  const looksOf = (/** @type {AnyElement} */ each) => `${tagOf(each)} ${getComputedStyle(each).font} ${each === own || parentOf(each) === box ? '' : attributeOf(each, 'class')}`;
  const peers = drawnIn(box).filter(each => each !== anchor && tagOf(each) === tagOf(anchor) && !isWithin(each, element) && each.textContent.trim()
    && pathTo(each).length === toAnchor.length && looksOf(each) === looksOf(anchor));
  const isBetween = (/** @type {AnyElement} */ peer) => anchor.compareDocumentPosition(peer) === peer.compareDocumentPosition(element);
  const startsAnotherLine = (/** @type {AnyElement} */ peer) => Math.abs(boxOf(peer).left - boxOf(anchor).left) < 2 && boxOf(peer).top !== boxOf(anchor).top
    && boxOf(peer).top < boxOf(element).bottom && boxOf(peer).bottom > boxOf(element).top;
  return peers.some(peer => (isWithin(peer, branch) ? tagOf(branch) === tagOf(own) && (peer !== branch || hasOwnText(peer) || (attributeOf(peer, 'class') ?? '') === attributeOf(own, 'class')) : isBetween(peer) && startsAnotherLine(peer)));
}
