// The options of a <select>.
import { monthNames } from './calendars.js';
import { isDisabled, optionsOf } from './controls.js';
import { focusedElement, tidy } from './dom.js';
import { Refusal } from './errors.js';
import { UNFOCUSABLE, usable } from './fields.js';
import { elementAt } from './indexes.js';
import { fieldValue } from './names.js';
import { refreshStyles } from './styles.js';
import { announce, enteredField, noteEntry } from './values.js';
import { dropDownOf, openPicker } from './widgets.js';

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

/** The option of a date's part that stands for a number. A month's may be a name. @param {number} index @param {number} number */
export function optionForNumber(index, number) {
  const options = [...usable(index).options], names = monthNames()[number - 1] ?? [];
  return options.find(each => Number(each.label) === number || names.includes(tidy(each.label).toLowerCase()))?.label ?? String(number);
}
