// Whether closing the page would lose something that was entered in it.
import { descendantsOf } from './dom.js';

/**
 * By its state alone. Frameworks keep a text field's default in step with its value, so this misses those.
 * @param {Element} field
 */
function differsFromDefault(field) {
  if (field instanceof HTMLSelectElement) {
    const usual = [...field.options].filter(option => option.defaultSelected);
    if (!usual.length && !field.multiple) return field.selectedIndex > 0;
    return usual.length !== field.selectedOptions.length || usual.some(option => !option.selected);
  }
  if (field instanceof HTMLInputElement && /^(checkbox|radio)$/.test(field.type)) return field.checked !== field.defaultChecked;
  if (!(field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement)) return false;
  return field.value !== field.defaultValue && Boolean(field.defaultValue || !/^(range|color)$/.test(field.type));
}

/** @param {Element} field */
function holdsText(field) {
  if (field instanceof HTMLInputElement && /^(checkbox|radio|button|submit|reset|hidden|image|range|color)$/.test(field.type)) return false;
  if (field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement) return field.value !== '';
  return field instanceof HTMLElement && field.isContentEditable && field.innerText.trim() !== '';
}

/** A field that is hidden, emptied or taken out by the page counts too, since a wizard keeps its earlier steps so. */
export function hasUnsavedChanges() {
  const noted = globalThis.cuEarly;
  const wasFilledByPage = (/** @type {HTMLInputElement} */ input) => (noted.earlier.get(input) ?? input.value) !== input.value;
  if (noted.edited.size || [...document.getElementsByTagName('input')].some(wasFilledByPage)) return true;
  if (noted.wasInTime) return false;
  // cu came to this page late, so all that it knows is whether anyone has touched it.
  const mayBeChanged = (/** @type {Element} */ field) => differsFromDefault(field) || holdsText(field);
  return navigator.userActivation.hasBeenActive && descendantsOf(document).some(mayBeChanged);
}
