// Code editors keep their text out of the page, and show only some of it. All of them answer a copy and a paste.
import { boxOf, focusedElement, isWithin } from './dom.js';
import { editorOf } from './widgets.js';

/** What the focused editor would copy, or null if it does not say. The system's clipboard is not touched. */
export function copyFromEditor() {
  const field = focusedElement(), clipboardData = new DataTransfer();
  field.dispatchEvent(new ClipboardEvent('copy', { clipboardData, bubbles: true, cancelable: true, composed: true }));
  if (clipboardData.types.includes('text/plain')) return clipboardData.getData('text/plain');
  if (field.isContentEditable) return field.innerText;
  // An older kind puts the text in its text area, for the browser to copy.
  const selected = field instanceof HTMLTextAreaElement ? field.value.slice(field.selectionStart, field.selectionEnd) : '';
  return selected || (/\p{L}/u.test(linesShown(editorOf(field) ?? field)) ? null : '');
}

/**
 * The lines that an editor has drawn, from the top down, without their numbers. It may keep them in any order.
 * @param {AnyElement} editor
 */
export function linesShown(editor) {
  const frame = boxOf(editor), range = document.createRange(), walker = document.createTreeWalker(editor, NodeFilter.SHOW_TEXT);
  /** @type {Map<number, {left: number, text: string, isMargin: boolean}[]>} */
  const rows = new Map();
  while (walker.nextNode()) {
    const node = /** @type {Text} */ (walker.currentNode), { parentElement } = node;
    range.selectNodeContents(node);
    const { left, top, bottom, width } = range.getBoundingClientRect();
    if (!width || bottom <= frame.top || top >= frame.bottom || !parentElement.checkVisibility({ opacityProperty: true, visibilityProperty: true })) continue;
    if (isWithin(parentElement, focusedElement()) && focusedElement() !== editor && editorOf(focusedElement()) === editor) continue;
    const middle = (top + bottom) / 2, row = rows.keys().find(each => Math.abs(each - middle) < (bottom - top) / 2) ?? middle;
    const isMargin = /^\s*\d+\s*$/.test(node.data) && (getComputedStyle(parentElement).textAlign === 'right' || getComputedStyle(parentElement).userSelect === 'none');
    rows.set(row, [...(rows.get(row) ?? []), { left, text: node.data, isMargin }]);
  }
  return [...rows].sort(([one], [other]) => one - other).map(([, pieces]) => pieces.sort((one, other) => one.left - other.left)
    .filter((piece, at) => at || !piece.isMargin).map(piece => piece.text).join('').replaceAll('\u00a0', ' ').replaceAll('\u200b', '')).join('\n').trimEnd();
}
