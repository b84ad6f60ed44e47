// A control's state and value, and the words for it in a line.
import { attributeOf, matches, oneLine, tagOf, tidy } from './dom.js';
import { linesShown } from './editors.js';
import { indexOf } from './indexes.js';
import { FIELDS, GLYPHS, fieldValue, isSecret, nameOf, withoutSecrets, words } from './names.js';
import { editorOf } from './widgets.js';

const MAX_OPTIONS_SHOWN = 25;
const OPTIONS_SAMPLED = 5;
const MAX_VALUE_SHOWN = 10000;
const CHECKABLE = words('checkbox radio switch menuitemcheckbox menuitemradio');
const TYPED_INPUTS = words('date time datetime-local month week color file');
const MAX_HINT = 60;
const ICON_CLASS = /icon|glyph|^(?:fa|bi|mdi|ti|ri|pi|ph|lucide|feather)-/i;
export const SORTED = new Map(Object.entries({ ascending: 'sorted ascending', descending: 'sorted descending', other: 'sorted' }));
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
  if (role === 'columnheader' && SORTED.has(element.ariaSort)) flags.push(SORTED.get(element.ariaSort));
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
  if (role === 'textbox' || role === 'searchbox' || role === 'combobox') return withoutSecrets(element, 'innerText').trimEnd();
  return element.ariaValueText ?? element.ariaValueNow ?? '';
}

/** @param {AnyElement} select */
export function optionsOf(select, most = MAX_OPTIONS_SHOWN, sample = most) {
  const labels = Array.from(select.options, option => tidy(option.label));
  return labels.length > most ? `${labels.slice(0, sample).join(' / ')} / and ${labels.length - sample} more` : labels.join(' / ');
}

/**
 * As much of a selector for an element as fits, with no class cut short. Those that name an icon come first.
 * @param {AnyElement} element
 */
function markupOf(element) {
  const id = attributeOf(element, 'id'), classes = attributeOf(element, 'class')?.match(/\S+/g) ?? [];
  let markup = tidy(`${tagOf(element)}${id ? `#${id}` : ''}`).slice(0, MAX_HINT);
  for (const name of classes.sort((one, other) => Number(ICON_CLASS.test(other)) - Number(ICON_CLASS.test(one)))) {
    if (markup.length + name.length < MAX_HINT) markup += `.${name}`;
  }
  return markup;
}

/** What the markup calls the icon inside an element, or ''. @param {AnyElement} element */
function iconIn(element) {
  for (const part of [...element.querySelectorAll('i, span, svg, use, img')].slice(0, 8).reverse()) {
    const file = tagOf(part) === 'use' || tagOf(part) === 'img' ? attributeOf(part, 'href') ?? attributeOf(part, 'xlink:href') ?? attributeOf(part, 'src') : null;
    const named = attributeOf(part, 'data-icon') ?? (file && !file.startsWith('data:') ? file.split('?')[0].split(/[/#]/).pop() : '');
    if (named && !/^[\da-f]{20}/.test(named)) return tidy(named).slice(0, MAX_HINT);
    if (attributeOf(part, 'class')?.split(/\s+/).some(name => ICON_CLASS.test(name))) return markupOf(part);
  }
  return '';
}

/**
 * Describes a nameless control by its markup, which is all that tells one icon from another.
 * @param {AnyElement} element @param {string} tag @param {string} glyphs
 */
function hintOf(element, tag, glyphs) {
  const icon = iconIn(element), markup = icon ? markupOf(element).split('.')[0] : markupOf(element);
  const picture = tag === 'img' && !element.src.startsWith('data:') ? element.src.split('?')[0].split('/').pop().slice(0, MAX_HINT) : '';
  const glyph = glyphs && !icon && markup === tag ? `U+${glyphs.codePointAt(0).toString(16).toUpperCase()}` : '';
  const details = [picture, icon, glyph, element.style?.backgroundColor].filter(Boolean);
  const tagTells = element instanceof SVGElement || tag === 'textarea';
  return details.length || markup !== tag || tagTells ? [markup, ...details].join(' ') : '';
}

/** @param {AnyElement} element @param {string} tag @param {string} role @param {boolean} withUrl @returns {Line} */
export function controlOf(element, tag, role, withUrl, uncut = false) {
  const editor = role === 'textbox' && editorOf(element), isCode = editor && !isSecret(element);
  // The lines of some editors are ordinary text, which the tree already has.
  const computed = nameOf(element, tag, role), value = isCode ? linesShown(editor, editor !== element) : valueOf(element, tag, role);
  const name = !computed || computed.replace(GLYPHS, '').trim() ? computed : tidy(attributeOf(element, 'title') ?? '');
  let more = '';
  if (tag === 'select') more += `, Options: ${optionsOf(element, uncut ? Infinity : MAX_OPTIONS_SHOWN, OPTIONS_SAMPLED)}`;
  else if (tag === 'input') {
    if (element.type === 'range') more += `, Range: ${Number(element.min || 0)} to ${Number(element.max || 100)}`;
  } else if (!value && !isCode && (attributeOf(element, 'aria-label') !== null || attributeOf(element, 'aria-labelledby') !== null)) {
    const shown = tidy((element instanceof HTMLElement ? withoutSecrets(element, 'innerText') : '').replace(GLYPHS, ''));
    if (!name.toLowerCase().includes(shown.toLowerCase())) more += `, Text: ${shown}`;
  }
  const title = name && attributeOf(element, 'title');
  // A symbol or an emoji does not say what it does.
  if (title && !/(?!\p{Extended_Pictographic})[\p{L}\p{N}]/u.test(name) && tidy(title) !== name) more += `, Title: ${tidy(title).slice(0, MAX_HINT).toWellFormed()}`;
  const hint = name || (value && role === 'combobox') ? '' : hintOf(element, tag, computed);
  if (isCode) more += `, Whole text: getValue(${indexOf(element)})`;
  else if (hint) more += `, Markup: ${hint}`;
  if (withUrl && typeof element.href === 'string') more += `, URL: ${oneLine(element.href.slice(0, 2000))}`;
  return { index: indexOf(element), role, flags: flagsOf(element, tag, role), name, value, more };
}

/** @param {Line} line */
export function wordsFor({ index, role, flags, name, value, more }, uncut = false) {
  const start = flags.length ? `${index} ${role} (${flags.join(', ')})` : `${index} ${role}`;
  if (!value && !more) return name ? `${start} ${name}` : start;
  const shown = !uncut && value.length > MAX_VALUE_SHOWN ? `${value.slice(0, MAX_VALUE_SHOWN)}… (${value.length} characters)` : value;
  const rest = (value ? `, Value: ${oneLine(shown)}` : '') + more;
  return `${start} ${name ? name + rest : rest.slice(2)}`;
}
