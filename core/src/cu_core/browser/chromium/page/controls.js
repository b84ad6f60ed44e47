// A control's state and value, and the words for it in a line.
import { attributeOf, matches, oneLine, tidy } from './dom.js';
import { indexOf } from './indexes.js';
import { FIELDS, fieldValue, nameOf, words } from './names.js';

const MAX_OPTIONS_SHOWN = 25;
const MAX_VALUE_SHOWN = 10000;
const CHECKABLE = words('checkbox radio switch menuitemcheckbox menuitemradio');
const TYPED_INPUTS = words('date time datetime-local month week color file');
/** @type {string[]} */
export const NO_FLAGS = [];

/** @param {AnyElement} element */
export const isDisabled = element => matches(element, ':disabled, [aria-disabled=true], [aria-disabled=true] *');

/** @param {AnyElement} element */
export function checkedState(element) {
  if (element instanceof HTMLInputElement && CHECKABLE.has(element.type)) return element.indeterminate ? 'mixed' : element.checked ? 'checked' : 'unchecked';
  return element.ariaChecked === 'true' ? 'checked' : element.ariaChecked === 'mixed' ? 'mixed' : 'unchecked';
}

/** @param {AnyElement} element @param {string} tag @param {string} role */
export function flagsOf(element, tag, role) {
  if (role === 'link' && !matches(element, '[aria-expanded], [aria-disabled=true], [aria-disabled=true] *')) return NO_FLAGS;
  const flags = role === 'generic' ? [attributeOf(element, 'draggable') === 'true' ? 'draggable' : 'clickable'] : [];
  if (isDisabled(element)) flags.push('disabled');
  if (CHECKABLE.has(role) || element.ariaChecked) flags.push(checkedState(element));
  if (element.ariaSelected === 'true' || element.selected === true) flags.push('selected');
  if (element.ariaPressed === 'true') flags.push('pressed');
  const expanded = tag === 'summary' ? String(/** @type {AnyElement} */ (element.parentElement)?.open) : element.ariaExpanded;
  if (expanded === 'true' || expanded === 'false') flags.push(expanded === 'true' ? 'expanded' : 'collapsed');
  else if (role === 'menuitem' && (element.ariaHasPopup ?? 'false') !== 'false') flags.push('submenu');
  if (element.readOnly === true || element.ariaReadOnly === 'true') flags.push('readonly');
  if (element.required === true || element.ariaRequired === 'true') flags.push('required');
  if (FIELDS.has(tag) && matches(element, ':user-invalid, [aria-invalid=true]')) flags.push('invalid');
  if (tag === 'select' && element.multiple) flags.push('multiple');
  if (tag === 'input' && TYPED_INPUTS.has(element.type)) flags.push(element.type);
  return flags;
}

/** @param {AnyElement} element @param {string} tag @param {string} role */
function valueOf(element, tag, role) {
  if (role === 'link' || CHECKABLE.has(role) || (role === 'button' && element.type !== 'file')) return '';
  if (FIELDS.has(tag)) return fieldValue(element);
  if (tag === 'progress' || tag === 'meter') return `${element.value} of ${element.max}`;
  if (role === 'textbox' || role === 'searchbox' || role === 'combobox') return (element.innerText ?? '').trimEnd();
  return element.ariaValueText ?? element.ariaValueNow ?? '';
}

/** @param {AnyElement} select */
export function optionsOf(select) {
  const labels = Array.from(select.options, option => tidy(option.label));
  const more = labels.length - MAX_OPTIONS_SHOWN;
  return labels.slice(0, MAX_OPTIONS_SHOWN).join(' / ') + (more > 0 ? ` / and ${more} more` : '');
}

/**
 * Describes a nameless control by its markup, which is all that tells one icon from another.
 * @param {AnyElement} element @param {string} tag
 */
function hintOf(element, tag) {
  const id = attributeOf(element, 'id'), classes = tidy(attributeOf(element, 'class') ?? '').replaceAll(' ', '.');
  const picture = tag === 'img' && !element.src.startsWith('data:') ? ` ${element.src.split('?')[0].split('/').pop()}` : '';
  const swatch = element.style?.backgroundColor ? ` ${element.style.backgroundColor}` : '';
  const tagTells = element instanceof SVGElement || tag === 'textarea';
  if (!(id || classes || picture || swatch || tagTells)) return '';
  return tidy(`${tag}${id ? `#${id}` : ''}${classes && `.${classes}`}${picture}`).slice(0, 60) + swatch;
}

/** @param {AnyElement} element @param {string} tag @param {string} role @param {boolean} withUrl @returns {Line} */
export function controlOf(element, tag, role, withUrl) {
  const name = nameOf(element, tag, role), value = valueOf(element, tag, role);
  let more = '';
  if (tag === 'select') more += `, Options: ${optionsOf(element)}`;
  else if (tag === 'input') {
    if (element.type === 'range') more += `, Range: ${Number(element.min || 0)} to ${Number(element.max || 100)}`;
  } else if (!value && (attributeOf(element, 'aria-label') !== null || attributeOf(element, 'aria-labelledby') !== null)) {
    const shown = tidy(element.innerText ?? '');
    if (!name.toLowerCase().includes(shown.toLowerCase())) more += `, Text: ${shown}`;
  }
  // Icon fonts draw characters of the private use area, which say nothing.
  if (name.length < 3 && /^[\ue000-\uf8ff]*$/.test(name) && hintOf(element, tag)) more += `, Markup: ${hintOf(element, tag)}`;
  if (withUrl && typeof element.href === 'string') more += `, URL: ${oneLine(element.href.slice(0, 2000))}`;
  return { index: indexOf(element), role, flags: flagsOf(element, tag, role), name, value, more };
}

/** @param {Line} line */
export function wordsFor({ index, role, flags, name, value, more }) {
  const start = flags.length ? `${index} ${role} (${flags.join(', ')})` : `${index} ${role}`;
  if (!value && !more) return name ? `${start} ${name}` : start;
  const shown = value.length > MAX_VALUE_SHOWN ? `${value.slice(0, MAX_VALUE_SHOWN)}… (${value.length} characters)` : value;
  const rest = (value ? `, Value: ${oneLine(shown)}` : '') + more;
  return `${start} ${name ? name + rest : rest.slice(2)}`;
}
