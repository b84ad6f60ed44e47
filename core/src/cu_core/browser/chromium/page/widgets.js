// Fields that a widget draws for itself: a code editor's hidden text area, a custom select's input.
import { boxOf, isVisible, isWithin, matches, parentOf, tagOf } from './dom.js';
import { CONTROLS, roleOf } from './names.js';

const DRAWN_FIELD = `input:not([type=button], [type=submit], [type=reset], [type=image], [type=hidden]), textarea, select,
  [role=combobox], [role=textbox], [role=searchbox], [role=checkbox], [role=radio], [role=switch], [role=slider]`;
const MAX_WIDGET_DEPTH = 5;
const SPECK_PIXELS = 16;
const MIN_EDITOR_PIXELS = 60;
const WIDGET_PADDING = 32;

/** @param {AnyElement} element */
export const isControl = element => CONTROLS.has(roleOf(element, tagOf(element)));

/** The element, then those around it. @param {AnyElement} element */
export function* outwards(element) {
  for (let at = element; at; at = parentOf(at)) yield at;
}

/** @param {CSSStyleDeclaration} style */
const looksLikeCode = style => /monospace/.test(style.fontFamily) && /^(pre|break-spaces)/.test(style.whiteSpace);

/**
 * The code editor whose keys this element takes. The page holds only part of such an editor's text.
 * @param {AnyElement} field @returns {AnyElement | undefined}
 */
export function editorOf(field) {
  if (field.isContentEditable) return looksLikeCode(getComputedStyle(field)) && !parentOf(field)?.isContentEditable ? field : undefined;
  if (!(field.editContext || tagOf(field) === 'textarea')) return undefined;
  const box = boxOf(field), isRoomy = (/** @type {DOMRect} */ { width, height }) => width >= MIN_EDITOR_PIXELS && height >= SPECK_PIXELS;
  if (field.editContext && isRoomy(box) && field.textContent) return field;
  const style = getComputedStyle(field), outer = parentOf(field);
  const isClipped = outer && boxOf(outer).height < 2 && getComputedStyle(outer).overflow === 'hidden';
  const isSunken = style.position !== 'static' && (Number(style.zIndex) < 0 || (!isRoomy(box) && (style.opacity === '0' || box.width < SPECK_PIXELS)));
  if (!(field.editContext || isClipped || isSunken) || !field.checkVisibility()) return undefined;
  return outwards(outer).take(MAX_WIDGET_DEPTH).find(each => each !== document.body && isRoomy(boxOf(each)));
}

/**
 * The widget around a field, if what covers the field is only a part that the widget draws for it.
 * @param {AnyElement} cover @param {AnyElement} field @returns {AnyElement | undefined}
 */
export function widgetOver(cover, field) {
  if (!matches(field, DRAWN_FIELD)) return undefined;
  const widget = outwards(field).take(MAX_WIDGET_DEPTH).find(each => isWithin(cover, each));
  if (!widget || matches(widget, 'body, html, form')) return undefined;
  for (let at = cover; at !== widget; at = parentOf(at)) if (isControl(at) || getComputedStyle(at).position === 'fixed') return undefined;
  const isSnug = boxOf(widget).height <= boxOf(field).height + WIDGET_PADDING || getComputedStyle(field).opacity === '0';
  return isSnug && ![...widget.querySelectorAll(DRAWN_FIELD)].some(each => !isWithin(each, field) && isVisible(each)) ? widget : undefined;
}

/** Whether Chrome's own list or calendar is open over a field. It takes the keys, and the page sees no part of it. */
export const openPicker = () => (CSS.supports('selector(:open)') ? [...document.querySelectorAll('select:open, input:open')] : [])
  .find(each => getComputedStyle(each).appearance !== 'base-select');

/** The drop-down <select> that draws this option in Chrome's own list. @param {AnyElement} element */
export function dropDownOf(element) {
  const select = tagOf(element) === 'option' ? element.closest('select') : null;
  return select && !select.multiple && select.size < 2 && getComputedStyle(select).appearance !== 'base-select' ? select : null;
}
