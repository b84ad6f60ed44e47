// Focusing and filling. Text goes in as real input events, which frameworks notice.
import { isLabelledOpener } from './captions.js';
import { isDisabled } from './controls.js';
import { attributeOf, focusedElement, frameIds, isWithin, tagOf } from './dom.js';
import { Refusal } from './errors.js';
import { elementAt } from './indexes.js';
import { FIELDS, INPUT_ROLES, TAG_ROLES, fieldValue, isSecret, roleOf, withoutSecrets, words } from './names.js';
import { refreshStyles } from './styles.js';
import { guardFocused, nextBox } from './typing.js';
import { announce, noteEntry, returnToField } from './values.js';
import { editorOf, outwards } from './widgets.js';

const COMBOBOX_LEVELS = 5;
const SET_DIRECTLY = words('date time datetime-local month week color range');
/** @type {Record<string, string>} */
const FORMATS = { date: '2030-01-31', time: '13:45', 'datetime-local': '2030-01-31T13:45', month: '2030-01', week: '2030-W05', color: '#ff8800' };
export const UNFOCUSABLE = 'cannot take the focus. It may be hidden, or behind a dialog.';

/** @param {AnyElement} element */
export const takesText = element => element.isContentEditable || Boolean(element.editContext) || element.localName === 'textarea'
  || (element.localName === 'input' && !['button', 'checkbox', 'radio'].includes(INPUT_ROLES.get(element.type)));

/** @param {AnyElement} element */
function selectAll(element) {
  if (element.isContentEditable) getSelection().selectAllChildren(element);
  else element.select();
}

/** @param {number} index @returns {AnyElement} */
export function usable(index) {
  const element = elementAt(index);
  if (isDisabled(element)) throw new Refusal(`element ${index} is disabled`);
  return element instanceof HTMLLabelElement ? element.control ?? element : element;
}

/**
 * Focuses an element, or with a null index leaves the focus alone. Gives the id of the frame that has it, if one does.
 * @param {number | null} index @param {boolean} forText
 */
export function focusOn(index, forText) {
  const element = index === null ? focusedElement() : usable(index);
  const what = index === null ? 'the focused element' : `element ${index}`;
  if (forText && element?.readOnly === true && !element.editContext) throw new Refusal(`${what} is read-only`);
  const isNothing = !element || (element === document.body && !element.isContentEditable);
  if (forText && index === null && isNothing) throw new Refusal('nothing is focused. Pass the index of a field.');
  if (index !== null && !(isWithin(focusedElement(), element) && document.hasFocus())) {
    element.focus();
    if (!isWithin(focusedElement(), element)) throw new Refusal(`${what} ${UNFOCUSABLE}`);
    if (takesText(element) && !SET_DIRECTLY.has(element.type) && !editorOf(element)) {
      selectAll(element);
      if (getSelection().rangeCount) getSelection().modify('move', 'forward', 'documentboundary');
    }
  }
  const focused = focusedElement();
  refreshStyles(); // `isSecret` reads labels.
  if (focused) isSecret(focused); // Remembers a password field now, since unmasking inside a shadow root goes unobserved.
  if (focused && !frameIds.has(focused) && TAG_ROLES.get(tagOf(focused)) === 'iframe') throw new Refusal('a frame has just taken the focus. Read the page again.');
  return frameIds.get(focused) ?? null;
}

// A field that the page itself put the focus in may be an editor that closes when it is left.
/** @type {AnyElement} */
let lastAimedAt = null;
addEventListener('pointerdown', event => (lastAimedAt = /** @type {AnyElement} */ (event.composedPath()[0])), true);

/**
 * How a value gets into an element.
 * @param {number} index @returns {'select' | 'list' | 'combobox' | 'slider' | 'editor' | 'picker' | 'text' | 'passing text'}
 */
export function kindOfField(index) {
  const element = usable(index), role = roleOf(element, tagOf(element));
  if (element.localName === 'select') return 'select';
  if (element.type === 'file') throw new Refusal(`element ${index} is a file field. Use upload.`);
  if (role === 'slider') return 'slider';
  if (editorOf(element)) return 'editor';
  if (SET_DIRECTLY.has(element.type)) return 'picker';
  const hasList = !element.list && (role === 'combobox' || role === 'listbox' || element.ariaHasPopup === 'listbox' || outwards(element).take(COMBOBOX_LEVELS).some(each => attributeOf(each, 'role') === 'combobox'));
  if (hasList && (!takesText(element) || element.readOnly)) return 'list';
  if (!takesText(element) && isLabelledOpener(element)) return 'list';
  if (!takesText(element)) throw new Refusal(`element ${index} is not a field. Use click for a button, or for what opens a list.`);
  // To pick one of a search's suggestions would run the search.
  const isSearch = element.closest('search, [role=search]') !== null || (element.type === 'search' && role !== 'combobox');
  if (hasList && !isSearch && element.localName === 'input') return 'combobox';
  return hasList || isSearch || (focusedElement() === element && lastAimedAt !== element && !element.hasAttribute('autofocus')) ? 'passing text' : 'text';
}

/** @param {number} index @param {boolean} forText */
function focusHere(index, forText) {
  if (focusOn(index, forText)) throw new Refusal(`element ${index} handed the focus to a frame`);
  return (lastAimedAt = focusedElement());
}

/** @param {number} index */
export const focusPicker = index => noteEntry(focusHere(index, true), true);

/** @param {number} index */
export const beginEditing = index => noteEntry(focusHere(index, !editorOf(usable(index))), true);

/** @param {number} index @param {string} value */
export function setDirectly(index, value) {
  const element = usable(index), before = element.value;
  element.value = value;
  if (element.value.toLowerCase() !== value.toLowerCase()) {
    element.value = before;
    throw new Refusal(`element ${index} is a ${element.type} field, and does not accept ${JSON.stringify(value)}. Write it like ${FORMATS[element.type]}.`);
  }
  announce(element);
}

let hasBeenEdited = false;
addEventListener('input', () => (hasBeenEdited = true), true);
/** Whether the field took any of the text, even if it then went back to what it held. */
export const wasEdited = () => hasBeenEdited;

/**
 * Selects the old text, and guards the field. Gives whether the text must be spread over a row of boxes, and whether it is secret.
 * @param {number | null} index With none, the field that was last given text. @param {Entry} entry
 */
export function beginFill(index, entry) {
  if (index === null && !returnToField(true)) throw new Refusal('the field has left the page. Read the page again.');
  const wasPassing = index !== null && kindOfField(index) === 'passing text', aimed = lastAimedAt;
  const field = index === null ? focusedElement() : focusHere(index, true);
  if (wasPassing) lastAimedAt = aimed;
  selectAll(field);
  hasBeenEdited = false;
  const limit = /** @type {HTMLInputElement} */ (field).maxLength;
  return [nextBox(field) !== null && entry.length > (limit > 0 ? limit : 3), guardFocused(entry)];
}

/** A field's value, or null for an editor, which has to be asked. @param {number} index */
export function plainValue(index) {
  const found = elementAt(index), element = found.control ?? found;
  refreshStyles();
  if (editorOf(element) && !isSecret(element)) return null;
  if (FIELDS.has(tagOf(element))) return fieldValue(element);
  if (element.isContentEditable) return withoutSecrets(element, 'innerText');
  const value = element.ariaValueText ?? element.ariaValueNow;
  if (value === null) throw new Refusal(`element ${index} is not a field, and has no value`);
  return value;
}

/**
 * The system's clipboard is the user's, so the page is handed one of its own. Gives any text that must still be inserted.
 * @param {string} text @param {boolean} isHtml
 */
export function paste(text, isHtml) {
  const clipboardData = new DataTransfer(), target = focusedElement();
  // `parseHTML` removes scripts. Pasting them would run code without the approval that `evaluate` needs.
  const parser = /** @type {{parseHTML?(html: string): Document}} */ (Document);
  if (isHtml && !parser.parseHTML) throw new Refusal('this browser is too old to paste HTML safely. Paste text.');
  const body = isHtml ? parser.parseHTML(text).body : null, plain = body?.textContent ?? text;
  clipboardData.setData('text/plain', plain);
  if (body) clipboardData.setData('text/html', body.innerHTML);
  if (!target.dispatchEvent(new ClipboardEvent('paste', { clipboardData, bubbles: true, cancelable: true, composed: true }))) return null;
  if (!takesText(target)) throw new Refusal('the focused element does not take pasted text');
  if (!body || !target.isContentEditable) return plain;
  document.execCommand('insertHTML', false, body.innerHTML);
  return null;
}

/**
 * @param {number} index @param {string} text @param {string} prefix @param {string} suffix
 * @param {'text' | 'cursor_before' | 'cursor_after'} kind
 */
export function selectText(index, text, prefix, suffix, kind) {
  const element = elementAt(index), isField = element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement;
  if (isSecret(element) || withoutSecrets(element, 'textContent') !== element.textContent) throw new Refusal(`element ${index} holds a password or a card number, in which text cannot be searched`);
  /** @type {Text[]} */
  const pieces = [];
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) pieces.push(/** @type {Text} */ (walker.currentNode));
  const whole = isField ? element.value : pieces.map(piece => piece.data).join('');
  /** @param {string} part */
  const loosely = part => part.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&').replace(/\s+/g, '\\s+');
  const found = [...whole.matchAll(new RegExp(`(?<=${loosely(prefix)})${loosely(text)}(?=${loosely(suffix)})`, 'g'))];
  if (found.length !== 1) throw new Refusal(`element ${index} holds ${JSON.stringify(text)} ${found.length} times${found.length ? '. Give a prefix or a suffix.' : ''}`);
  const first = found[0].index, last = first + found[0][0].length;
  const [start, end] = kind === 'cursor_before' ? [first, first] : kind === 'cursor_after' ? [last, last] : [first, last];
  element.focus();
  if (isField) {
    if (element.selectionStart === null) throw new Refusal(`element ${index} is a ${element.type} field, in which text cannot be selected`);
    return element.setSelectionRange(start, end);
  }
  /** @param {number} offset @returns {[Text, number]} */
  const place = offset => {
    const piece = pieces.find(each => offset <= each.length || ((offset -= each.length), false));
    return [piece, offset];
  };
  getSelection().setBaseAndExtent(...place(start), ...place(end));
}

/**
 * The file field that an index stands for, if it does.
 * @param {number} index
 */
export function fileField(index) {
  const element = usable(index);
  return element.type === 'file' ? element : null;
}
