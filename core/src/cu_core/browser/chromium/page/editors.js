// Code editors keep their text out of the page, and show only some of it. All of them answer a copy and a paste.
import { boxOf, focusedElement } from './dom.js';
import { elementAt } from './indexes.js';
import { isSecret } from './names.js';
import { refreshStyles } from './styles.js';
import { editorOf } from './widgets.js';

const MAX_LINES = 2000;
const MAX_BLANK_LINES = 5;

/** Null for what is no code editor. Otherwise, whether it is editable markup, which may hold all of its text. @param {number} index */
export function isEditorMarkup(index) {
  const element = elementAt(index);
  refreshStyles();
  return editorOf(element) && !isSecret(element) ? element.isContentEditable : null;
}

/** What the focused editor would copy, or null if it does not say. The system's clipboard is not touched. */
export function copyFromEditor(mayReadMarkup = true) {
  const field = focusedElement(), clipboardData = new DataTransfer();
  field.dispatchEvent(new ClipboardEvent('copy', { clipboardData, bubbles: true, cancelable: true, composed: true }));
  if (clipboardData.types.includes('text/plain')) return clipboardData.getData('text/plain');
  if (field.isContentEditable) return mayReadMarkup ? field.innerText : null;
  // An older kind puts the text in its text area, for the browser to copy.
  const selected = field instanceof HTMLTextAreaElement ? field.value.slice(field.selectionStart, field.selectionEnd) : '';
  return selected || (/\p{L}/u.test(linesShown(editorOf(field) ?? field)) ? null : '');
}

/**
 * The lines that an editor has drawn, from the top down, without their numbers. It may keep them in any order.
 * @param {AnyElement} editor @param {boolean} isOnlyHidden Leave out what a read shows anyway.
 */
export function linesShown(editor, isOnlyHidden = false) {
  const frame = boxOf(editor), range = document.createRange(), walker = document.createTreeWalker(editor, NodeFilter.SHOW_TEXT);
  /** By the height of their middle. @type {Map<number, {left: number, text: string, isMargin: boolean}[]>} */
  const rows = new Map();
  let row = -Infinity, pitch = 0;
  while (walker.nextNode() && rows.size < MAX_LINES) {
    const node = /** @type {Text} */ (walker.currentNode), { parentElement } = node;
    range.selectNodeContents(node);
    const [{ left, top, bottom, width } = new DOMRect()] = range.getClientRects();
    if (!width || bottom <= frame.top || top >= frame.bottom || !parentElement.checkVisibility({ opacityProperty: true, visibilityProperty: true })) continue;
    if (isOnlyHidden && !parentElement.closest('[aria-hidden=true]')) continue;
    const middle = (top + bottom) / 2, isLevel = (/** @type {number} */ each) => Math.abs(each - middle) < (bottom - top) / 2, style = getComputedStyle(parentElement);
    if (!isLevel(row)) row = rows.keys().find(isLevel) ?? middle;
    pitch = parseFloat(style.lineHeight) || bottom - top;
    const isMargin = /^\s*\d+\s*$/.test(node.data) && !editor.isContentEditable && style.textAlign === 'right';
    rows.set(row, [...(rows.get(row) ?? []), { left, text: node.data, isMargin }]);
  }
  const lines = [...rows].sort(([one], [other]) => one - other).map(([middle, pieces], at, all) => {
    const text = pieces.filter(piece => !piece.isMargin).sort((one, other) => one.left - other.left).map(piece => piece.text).join('');
    const blanks = at && !all[at - 1][1].some(piece => piece.text.includes('\n')) ? Math.round((middle - all[at - 1][0]) / pitch) - 1 : 0;
    return '\n'.repeat(Math.min(Math.max(blanks, 0), MAX_BLANK_LINES)) + text.replace(/\n$/, '');
  });
  return lines.join('\n').replaceAll('\u00a0', ' ').replaceAll('\u200b', '').trimEnd();
}
