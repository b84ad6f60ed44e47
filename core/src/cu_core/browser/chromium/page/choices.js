// Options: of a <select>, and of a list that a page draws for itself.
import { isDisabled, optionsOf } from './controls.js';
import { descendantsOf, focusedElement, isVisible, isWithin, matches, tidy } from './dom.js';
import { Refusal } from './errors.js';
import { UNFOCUSABLE, usable } from './fields.js';
import { elementAt, indexOf } from './indexes.js';
import { fieldValue } from './names.js';
import { refreshStyles } from './styles.js';
import { announce, enteredField, noteEntry } from './values.js';
import { dropDownOf, openPicker, outwards } from './widgets.js';

const MAX_OFFERED = 25;
const MAX_WIDGET_LEVELS = 4;
const OPTION = '[role=option], [role=menuitemradio]';

/**
 * A widget that draws its own list keeps the <select> out of sight, and may take the focus from it at once.
 * @param {number} index
 */
export function focusSelect(index) {
  const select = usable(index), before = focusedElement();
  if (select.localName !== 'select') throw new Refusal(`element ${index} is not a <select>. Use setValue, or click it and then an option.`);
  let wasReached = before === select;
  const note = () => (wasReached = true);
  select.addEventListener('focus', note);
  select.focus();
  select.removeEventListener('focus', note);
  if (!wasReached && focusedElement() === before) throw new Refusal(`element ${index} ${UNFOCUSABLE}`);
}

/** @type {{index: number, values: string[]}} */
let chosen = null;

/** @param {number} index @param {AnyElement} select @param {HTMLOptionElement[]} options */
function selectOnly(index, select, options) {
  refreshStyles();
  noteEntry(select, true);
  chosen = { index, values: options.map(option => option.value) };
  for (const option of select.options) option.selected = options.includes(option);
  announce(select);
  return chosen.values;
}

/**
 * Selects options of a <select>, and gives their values.
 * @param {number} index @param {Choice[]} choices
 */
export function choose(index, choices) {
  const select = usable(index);
  if (choices.length !== 1 && !select.multiple) throw new Refusal(`element ${index} takes one option, not ${choices.length}`);
  const options = [...select.options];
  return selectOnly(index, select, choices.map(choice => {
    const { label, value, index: place } = typeof choice === 'string' ? { label: choice, value: choice } : choice;
    const option = options.find(each => typeof label === 'string' && tidy(each.label) === tidy(label)) ?? options.find(each => each.value === value) ?? options[place];
    if (!option) throw new Refusal(`element ${index} has no option ${JSON.stringify(choice)}. It has: ${JSON.stringify(optionsOf(select))}`);
    if (isDisabled(option)) throw new Refusal(`the option ${JSON.stringify(choice)} is disabled`);
    return option;
  }));
}

/** Null unless the element is an option of a drop-down. @param {number} index */
export function isListOpen(index) {
  const select = dropDownOf(elementAt(index));
  return select && openPicker() === select;
}

/** @param {number} index */
export function chooseOption(index) {
  const option = usable(index);
  selectOnly(index, dropDownOf(option), [/** @type {HTMLOptionElement} */ (option)]);
}

export function checkChoice() {
  const select = enteredField();
  if (select && !chosen.values.every(value => [...select.selectedOptions].some(option => option.value === value))) {
    throw new Refusal(`element ${chosen.index} was given the choice, but did not keep it: it now holds ${JSON.stringify(fieldValue(select).slice(0, 200))}`);
  }
}

/** The lists that belong to a field. Some widgets name a stand-in of no size, which lies inside the list that shows. @param {AnyElement} field */
function listsOf(field) {
  if (matches(field, '[role=listbox]')) return [field];
  const root = /** @type {Document} */ (field.getRootNode());
  const ids = outwards(field).take(2).toArray().flatMap(each => `${each.getAttribute('aria-controls') ?? ''} ${each.getAttribute('aria-owns') ?? ''}`.split(' '));
  return ids.filter(Boolean).map(id => root.getElementById(id)).filter(list => list?.checkVisibility())
    .map(list => outwards(list).take(MAX_WIDGET_LEVELS).find(isVisible)).filter(list => list && (list === field || !isWithin(field, list)));
}

/** @param {AnyElement} field */
function optionsShown(field) {
  const lists = listsOf(field), within = lists.length ? lists.flatMap(list => descendantsOf(list)) : descendantsOf(document);
  const isOffered = (/** @type {AnyElement} */ each) => isVisible(each) && each.textContent.trim() && !isDisabled(each);
  const byRole = within.filter(each => matches(each, OPTION) && isOffered(each) && !outwards(each).some(outer => getComputedStyle(outer).overflow === 'hidden' && !isVisible(outer)));
  if (byRole.length || !lists.length) return byRole;
  /** @param {AnyElement} each */
  const isOneLine = each => !each.innerText?.trim().includes('\n');
  return within.filter(each => !matches(each, OPTION) && isOffered(each) && isOneLine(each) && ![...each.children].some(child => tidy(child.textContent) === tidy(each.textContent))
    && (!getComputedStyle(each).display.startsWith('inline') || tidy(each.parentElement.textContent) === tidy(each.textContent)));
}

/**
 * Gives the index of the option with this label in the list that is open, if there is one, and some labels.
 * @param {string} label
 */
export function findOption(label) {
  const field = enteredField(), options = field ? optionsShown(field) : [], wanted = tidy(label);
  refreshStyles();
  const labels = options.map(each => [tidy(each.innerText), tidy(each.innerText.trim().split('\n')[0]), each.ariaLabel ?? '']);
  const place = [(/** @type {string} */ each) => each === wanted, (/** @type {string} */ each) => each.toLowerCase() === wanted.toLowerCase()]
    .map(isIt => labels.findIndex(forms => forms.some(isIt))).find(at => at >= 0);
  return { index: place === undefined ? null : indexOf(options[place]), offered: labels.slice(0, MAX_OFFERED).map(([whole]) => whole.slice(0, 80)) };
}

/** @param {number} index */
export function beginChoosing(index) {
  const field = usable(index);
  refreshStyles();
  noteEntry(field, true);
  return field.ariaExpanded === 'true' || matches(field, '[role=listbox]');
}

/** Whether the field, or the widget around it, shows this label outside its list. @param {string} label */
export function showsChoice(label) {
  const field = enteredField(), wanted = tidy(label).toLowerCase();
  if (!field) return true; // The page has taken the choice, and moved on.
  const has = (/** @type {string} */ text) => tidy(text ?? '').toLowerCase().includes(wanted);
  const options = optionsShown(field), lists = listsOf(field);
  if (options.some(each => has(each.textContent) && (each.ariaSelected === 'true' || each.ariaChecked === 'true'))) return true;
  // A field may show a short form, such as a code.
  if (field.value && (has(field.value) || wanted.includes(tidy(field.value).toLowerCase()))) return true;
  const widget = outwards(field).take(MAX_WIDGET_LEVELS + 1).filter(each => each === field || !matches(each, 'body, html, form')).toArray().at(-1);
  return [widget, ...descendantsOf(widget)].some(each => [...each.childNodes].some(node => node instanceof Text && has(node.data)) && isVisible(each)
    && ![...options, ...lists].some(list => isWithin(each, list)));
}
