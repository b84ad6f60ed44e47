// What a tree leaves out to stay short, and how it hints at what is out of sight.
import { isOffered, plainName, takesValue } from './captions.js';
import { attributeOf, boxOf, isWithin, matches, tagOf, tidy } from './dom.js';
import { nodes } from './indexes.js';
import { CONTROLS, nameOf, roleOf } from './names.js';

const MAX_FURTHER = 14;
const MAX_FURTHER_NAME = 30;
const MAX_TABS_NAMED = 8;
const MAX_LOOKED_AT = 300;
const FORM_PARTS = `input:not([type=hidden]), select, textarea, [contenteditable=true], [role=combobox], [role=switch], [role=slider],
  button, a[rel=next], [class*=paginat i] a`;

/** Something empty that listens for the mouse, but only to resize or to hold what is yet to come. @param {AnyElement} element @param {CSSStyleDeclaration} style */
export const isHandleOrLayer = (element, style) => (/resiz/i.test(`${style.cursor} ${attributeOf(element, 'class')}`) || style.pointerEvents === 'none' || element.offsetHeight === 1) && !element.textContent.trim() && !matches(element, '[title], [aria-label], :has(svg, img, i)');

/**
 * Of two lines in a row, the one that only repeats the other: a caption that is its control's name, a second link to one place, or a wrapper.
 * @param {Line} first @param {Line} second
 */
export function repeatsName(first, second) {
  if (!CONTROLS.has(first.role) && !CONTROLS.has(second.role)) return null;
  if (!first.name || Math.abs(first.name.length - second.name.length) > 3 || plainName(first.name) !== plainName(second.name)) return null;
  const [one, other] = [first, second].map(line => /** @type {AnyElement} */ (nodes.get(line.index)?.deref()));
  if (first.role === 'link' && second.role === 'link') return /^http[^#]*$/.test(String(one.href)) && one.href === other.href ? second : null;
  // A custom element is a control, and so is the one that it draws.
  if (first.role === 'generic' || second.role === 'generic') return isWithin(other, one) && !first.value && !second.value ? (first.role === 'generic' ? first : second) : null;
  return first.role === 'text' && takesValue(other) ? first : second.role === 'text' && takesValue(one) ? second : null;
}

/** A form goes on past the screen. Its names spare a second look. @param {number} width @param {number} height */
export function namesOutOfSight(width, height) {
  /** @type {AnyElement[]} */
  const all = [...document.querySelectorAll(FORM_PARTS)].slice(0, MAX_LOOKED_AT);
  const below = all.filter(each => boxOf(each).top >= height && boxOf(each).left < width && !each.closest('tr, [role=row]') && isOffered(each));
  return fewOf(below.map(each => nameOf(each, tagOf(each), roleOf(each, tagOf(each)))));
}

/** @param {string[]} names */
function fewOf(names) {
  const shown = [...new Set(names)].filter(Boolean).map(name => (name.length > MAX_FURTHER_NAME * 2 ? `${name.slice(0, MAX_FURTHER_NAME)}…` : name).toWellFormed());
  return shown.length > MAX_FURTHER ? [...shown.slice(0, MAX_FURTHER - 2), '…', ...shown.slice(-2)] : shown;
}

/** The fields and buttons behind each tab that is not the chosen one, where the page has drawn them already. */
export function namesBehindTabs() {
  return [...document.querySelectorAll('[role=tab][aria-controls]')].filter(tab => tab.checkVisibility()).slice(0, MAX_TABS_NAMED).flatMap(tab => {
    const panel = document.getElementById(attributeOf(tab, 'aria-controls'));
    if (!panel || panel.checkVisibility({ visibilityProperty: true })) return [];
    /** @type {AnyElement[]} */
    const parts = [...panel.querySelectorAll('label, legend, th, button')].slice(0, MAX_LOOKED_AT);
    const names = parts.map(each => (each.querySelector('select, textarea, [contenteditable]') ? '' : tidy(each.textContent) || (attributeOf(each, 'aria-label') ?? '')));
    return names.some(Boolean) ? [`${tidy(tab.textContent).slice(0, MAX_FURTHER_NAME).toWellFormed()}: ${fewOf(names).join(' / ')}`] : [];
  });
}
