// The list that a page draws for a field: which options it shows, and which of them the field then holds.
import { fieldsIn, isLabelledOpener, plainName } from './captions.js';
import { isDisabled } from './controls.js';
import { boxOf, descendantsOf, drawnIn, focusedElement, isVisible, isWithin, matches, tagOf, tidy } from './dom.js';
import { hasOwnText } from './extent.js';
import { takesText, usable } from './fields.js';
import { indexOf } from './indexes.js';
import { refreshStyles } from './styles.js';
import { enteredField, noteEntry } from './values.js';
import { outwards } from './widgets.js';

const MAX_OFFERED = 25;
const MAX_WIDGET_LEVELS = 4;
const OPTION = '[role=option], [role=menuitemradio]';
const ANY_OPTION = `${OPTION}, [role=menuitemcheckbox], [role=menuitem], [role=treeitem]`;
const LIST_STEP = 0.8;

/** The field whose list is being used, the boxes around it, and the texts that showed before it opened. @type {{field: AnyElement, around: AnyElement[], shownBefore: Set<Element>}} */
let chooser = null;
const chooserField = () => (chooser.field.isConnected ? chooser.field : enteredField());

/** @param {AnyElement} element */
const isDrawn = element => isVisible(element) && !outwards(element).some(outer => getComputedStyle(outer).overflow === 'hidden' && !isVisible(outer));

/** The lists that belong to a field. Some widgets name a stand-in of no size, which lies inside the list that shows. @param {AnyElement} field */
function listsOf(field) {
  if (matches(field, '[role=listbox]')) return [field];
  const root = /** @type {Document} */ (field.getRootNode());
  const ids = outwards(field).take(MAX_WIDGET_LEVELS + 1).filter((each, level) => level < 2 || matches(each, '[role=combobox]')).toArray().flatMap(each => `${each.getAttribute('aria-controls') ?? ''} ${each.getAttribute('aria-owns') ?? ''}`.split(' '));
  return ids.filter(Boolean).map(id => root.getElementById(id)).filter(list => list?.checkVisibility())
    .map(list => outwards(list).take(MAX_WIDGET_LEVELS).find(isVisible)).filter(list => list && (list === field || !isWithin(field, list)));
}

/** The widget around the field: the largest near box that holds no other field. */
function widgetOf() {
  const field = chooserField(), near = (field ? [...outwards(field)] : chooser.around.filter(each => each.isConnected)).slice(0, MAX_WIDGET_LEVELS + 1);
  return near.findLast(each => each === field || (!matches(each, 'body, html, form') && fieldsIn(each).filter(other => !matches(other, '[role=listbox], [type=search], [role=searchbox]')).length < 2));
}

/** By the field's own list if it names one, else by their role, else as the texts that have come up since it was opened. */
function optionsShown() {
  const field = chooserField(), lists = field ? listsOf(field) : [], within = lists.length ? lists.flatMap(drawnIn) : descendantsOf(document);
  const isOpen = (/** @type {AnyElement} */ each) => each.textContent.trim() && isDrawn(each) && !isDisabled(each);
  const isNew = (/** @type {AnyElement} */ each) => ![each, ...descendantsOf(each)].some(part => chooser.shownBefore.has(part));
  const byRole = within.filter(each => matches(each, ANY_OPTION) && isOpen(each) && (lists.length || isNew(each)));
  if (byRole.length || !field) return byRole;
  /** @param {AnyElement} each */
  const isLine = each => !each.innerText?.trim().includes('\n') && ![...each.children].some(child => tidy(child.textContent) === tidy(each.textContent))
    && (!getComputedStyle(each).display.startsWith('inline') || tidy(each.parentElement.textContent) === tidy(each.textContent));
  if (lists.length) return within.filter(each => !matches(each, OPTION) && isOpen(each) && isLine(each));
  const floats = (/** @type {AnyElement} */ each) => outwards(each).some(outer => /absolute|fixed/.test(getComputedStyle(outer).position) && !isWithin(field, outer));
  const come = within.filter(each => hasOwnText(each) && !chooser.shownBefore.has(each) && isOpen(each) && floats(each) && !isBeside(each, field));
  const lines = [...new Set(come.map(each => outwards(each).find(outer => !getComputedStyle(outer).display.startsWith('inline'))))];
  return lines.length ? lines : within.filter(each => matches(each, OPTION) && isOpen(each));
}

/** Level with the field, as its tags are. @param {AnyElement} element @param {AnyElement} field */
const isBeside = (element, field) => boxOf(element).top < boxOf(field).bottom - 2 && boxOf(element).bottom > boxOf(field).top + 2 && isWithin(element, widgetOf());

/** In a list that takes one choice, or that follows the arrow keys, being selected may only mean being highlighted. @param {AnyElement} option */
function isChosen(option) {
  const isHighlight = option.id !== '' && chooserField()?.getAttribute('aria-activedescendant') === option.id;
  const keepsSelection = matches(chooser.field, '[role=listbox]') || (option.closest('[aria-multiselectable=true]') && !isHighlight);
  return outwards(option).take(2).some(each => (keepsSelection && each.ariaSelected === 'true') || each.ariaChecked === 'true') || Boolean(option.querySelector(':checked'));
}

/** @param {string} label */
export const isTag = label => choicesShown().some(text => text.split(/, ?/).concat(text).some(each => plainName(each) === plainName(label)));

/** Gives whether its list is open already. @param {number} index */
export function beginChoosing(index) {
  const field = usable(index), isOpen = field.ariaExpanded === 'true' || matches(field, '[role=listbox]');
  refreshStyles();
  noteEntry(field, true);
  const shownBefore = isOpen && chooser?.field === field ? chooser.shownBefore : new Set(isOpen ? [] : descendantsOf(document).filter(each => hasOwnText(each) && isDrawn(each)));
  chooser = { field, around: [...outwards(field)], shownBefore };
  return isOpen;
}

/**
 * Looks in the open list for the option with a label: all of its text, its first line, or a part that stands alone.
 * @param {string} label
 */
export function findOption(label) {
  refreshStyles();
  const options = optionsShown(), wanted = tidy(label), plain = plainName(label);
  const labels = options.map(each => [tidy(each.innerText ?? ''), tidy(each.innerText?.trim().split('\n')[0] ?? ''), each.ariaLabel ?? '']);
  const parts = options.map(each => descendantsOf(each).filter(part => !matches(part, 'b, strong, mark, em, u') && getComputedStyle(part).fontWeight === getComputedStyle(each).fontWeight
    && ![part.previousSibling, part.nextSibling].some(beside => beside instanceof Text && /\S/.test(beside.data))).map(part => plainName(part.textContent)));
  const byPart = parts.filter(each => each.includes(plain));
  // A later column of a cascade may repeat an earlier one's label. Options that differ are never chosen between.
  const byLine = labels.filter(forms => forms.some(form => plainName(form) === plain)), isClear = new Set(byLine.map(([whole]) => whole)).size === 1;
  const place = [labels.findLastIndex(([whole]) => whole === wanted), isClear ? labels.indexOf(byLine[0]) : -1, !byLine.length && byPart.length === 1 ? parts.indexOf(byPart[0]) : -1].find(at => at >= 0);
  const option = options[place];
  return { index: option ? indexOf(option) : null, isChosen: Boolean(option) && (isChosen(option) || isTag(label)), hasLevels: Boolean(option?.ariaExpanded), offered: labels.slice(0, MAX_OFFERED).map(([whole]) => whole.slice(0, 80)) };
}

/** The index of the box that filters the open list: the field itself, or one in the list. With `isUsed`, only if it holds text. */
export function searchBox(isUsed = false) {
  const field = chooserField(), focused = focusedElement();
  const box = [focused, field].find(each => each && tagOf(each) === 'input' && takesText(each) && !each.readOnly && isVisible(each));
  return box && (isUsed ? box.value !== '' : box === field || box.value === '') ? indexOf(box) : null;
}

/** Scrolls the open list to its start or on by most of its height, and gives whether it moved. @param {boolean} toStart */
export function scrollOptions(toStart) {
  const last = optionsShown().at(-1), field = chooserField();
  const list = last && outwards(last).find(each => each.scrollHeight > each.clientHeight + 1 && getComputedStyle(each).overflowY !== 'visible');
  if (!list || (list !== field && isWithin(field, list))) return false;
  const before = list.scrollTop;
  list.scrollTo({ top: toStart ? 0 : before + list.clientHeight * LIST_STEP, behavior: 'instant' });
  return list.scrollTop !== before;
}

/** The texts that the widget shows outside its list. */
export function choicesShown() {
  const field = chooserField(), widget = widgetOf(), inList = [...optionsShown(), ...(field ? listsOf(field) : [])];
  if (!widget) return [];
  const holders = [widget, ...descendantsOf(widget)].filter(each => hasOwnText(each) && isDrawn(each) && !each.closest('select, [aria-live], [role=status]') && !inList.some(list => isWithin(each, list)));
  return holders.map(each => tidy([...each.childNodes].map(node => (node instanceof Text ? node.data : '')).join('')));
}

/** Whether the field, or the widget around it, shows this label outside its list. @param {string} label */
export function showsChoice(label) {
  const field = chooserField(), wanted = tidy(label).toLowerCase();
  if (!field?.checkVisibility() && !widgetOf()?.checkVisibility() || !field) return true; // The page has taken the choice, and moved on.
  // "Inactive" does not show "Active".
  const inWords = (/** @type {string} */ text) => ` ${text.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, ' ').trim()} `;
  const has = (/** @type {string} */ text) => inWords(text ?? '').includes(inWords(wanted)) && tidy(text ?? '').toLowerCase().includes(wanted);
  if (optionsShown().some(each => has(each.textContent) && isChosen(each))) return true;
  // A field may show a short form, such as a code.
  if (field.value && (has(field.value) || wanted.includes(tidy(field.value).toLowerCase()))) return true;
  return choicesShown().some(has);
}

/** The index of an option that is chosen, in a list that takes several, and has none of these labels. @param {string[]} labels */
export function unwantedOption(labels) {
  const wanted = labels.map(plainName);
  const option = optionsShown().find(each => each.closest('[aria-multiselectable=true]') && isChosen(each)
    && !wanted.some(label => [each.innerText, each.innerText.trim().split('\n')[0]].map(plainName).includes(label)));
  return option ? indexOf(option) : null;
}

export const chooserIndex = () => indexOf(chooserField() ?? widgetOf());
export const isEmptyBoxFocused = () => focusedElement()?.value === '' && takesText(focusedElement()) && isWithin(focusedElement(), widgetOf());

export const isListShut = () => !isLabelledOpener(chooser.field) && chooserField()?.ariaExpanded !== 'true' && !optionsShown().length && (focusedElement() === chooserField() || !takesText(focusedElement()));
/** Whether the choices were separate ones, and not the levels of a cascade. */
export const hadSeveral = () => choicesShown().length > 1;

export const isListShown = () => !matches(chooser.field, '[role=listbox]') && chooserField()?.ariaExpanded !== 'false' && optionsShown().length > 0;
/** Such a list holds the focus, and hides the page from all else until it is closed. */
export const isListModal = () => optionsShown().some(each => isWithin(focusedElement(), each.parentElement));
export const leaveList = () => focusedElement()?.blur();

/** Gives whether the list is still open. */
export function returnToOpenList() {
  if (!isListShown() || chooserField()?.ariaExpanded !== 'true') return false;
  chooserField().focus({ preventScroll: true });
  return true;
}
