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

/**
 * A field that is hidden or has been taken out counts too, since a wizard keeps its earlier steps so.
 * Only a text field that has been emptied, by hand or by a page that has sent its text, no longer does.
 * @param {Element} field
 */
function isStillChanged(field) {
  const takesText = field instanceof HTMLTextAreaElement || (field instanceof HTMLElement && field.isContentEditable)
    || (field instanceof HTMLInputElement && !/^(checkbox|radio|range|color)$/.test(field.type));
  return !takesText || holdsText(field) || differsFromDefault(field);
}

export function hasUnsavedChanges() {
  const noted = globalThis.cuEarly;
  if ([...(noted?.edited ?? [])].some(isStillChanged)) return true;
  if (noted?.wasInTime) return false;
  // cu came to this page late, so all that it knows is whether anyone has touched it.
  const mayBeChanged = (/** @type {Element} */ field) => differsFromDefault(field) || holdsText(field);
  return navigator.userActivation.hasBeenActive && descendantsOf(document).some(mayBeChanged);
}
