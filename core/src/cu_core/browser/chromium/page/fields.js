// Focusing and filling. Text goes in as real input events, which frameworks notice, and is read back.
import { isDisabled, optionsOf } from './controls.js';
import { focusedElement, frameIds, isWithin, tagOf, tidy } from './dom.js';
import { Refusal } from './errors.js';
import { elementAt, nodes } from './indexes.js';
import { INPUT_ROLES, TAG_ROLES, fieldValue, isSecret, noteCardNumber, words } from './names.js';
import { refreshStyles } from './styles.js';

const SET_DIRECTLY = words('date time datetime-local month week color range');
/** @type {Record<string, string>} */
const FORMATS = { date: '2030-01-31', time: '13:45', 'datetime-local': '2030-01-31T13:45', month: '2030-01', week: '2030-W05', color: '#ff8800' };
const UNFOCUSABLE = 'cannot take the focus. It may be hidden, or behind a dialog.';

/** @param {AnyElement} element */
const takesText = element => element.isContentEditable || element.localName === 'textarea'
  || (element.localName === 'input' && !['button', 'checkbox', 'radio'].includes(INPUT_ROLES.get(element.type)));

/** @param {AnyElement} element */
function selectAll(element) {
  if (element.isContentEditable) getSelection().selectAllChildren(element);
  else element.select();
}

/** @param {number} index @returns {AnyElement} */
function usable(index) {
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
  if (forText && element?.readOnly === true) throw new Refusal(`${what} is read-only`);
  const isNothing = !element || (element === document.body && !element.isContentEditable);
  if (forText && index === null && isNothing) throw new Refusal('nothing is focused. Pass the index of a field.');
  if (index !== null && !(isWithin(focusedElement(), element) && document.hasFocus())) {
    element.focus();
    if (!isWithin(focusedElement(), element)) throw new Refusal(`${what} ${UNFOCUSABLE}`);
    if (takesText(element) && !SET_DIRECTLY.has(element.type)) {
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

// While text goes into a secret field, a guard stops it from reaching anything else: see secret_guard.py.
const GUARDED_EVENTS = ['keydown', 'keypress', 'beforeinput', 'textInput', 'input', 'keyup', 'blur'];
const GUARD_LAPSES_MS = 60000;
const MAX_BOX_WIDTH = 100;
/**
 * @typedef {{length: number, isCard: boolean}} Entry What is known of the text that is about to be entered.
 * @typedef {object} Guard
 * @property {AnyElement | null} field Null in the tab's other documents, where nothing may be entered.
 * @property {number} length
 * @property {number} arrived How many characters are known to be in the field.
 * @property {number} lapses
 * @property {boolean} hadFocus
 * @property {Event[]} seen The field's events since the last check, and any loss of the focus.
 * @property {boolean} [hasStopped]
 */
/** @type {Guard | null} */
let guard = null;

/** @param {AnyElement | null} field */
export function guardField(field, length = 0) {
  guard = { field, length, arrived: 0, lapses: performance.now() + GUARD_LAPSES_MS, hadFocus: document.hasFocus(), seen: [] };
  for (const type of GUARDED_EVENTS) addEventListener(type, onGuardedEvent, true);
}

export function dropGuard() {
  guard = null;
  for (const type of GUARDED_EVENTS) removeEventListener(type, onGuardedEvent, true);
}

/**
 * Guards the focused element if it is secret, and gives whether it is.
 * @param {Entry} entry
 */
function guardIfSecret({ length, isCard }) {
  const field = focusedElement();
  if (isCard) noteCardNumber(field);
  if (!isSecret(field)) return false;
  guardField(field, length);
  return true;
}

/**
 * Whether `next` stands in for `field`: the same field drawn again, or the box after a full one in a row of boxes.
 * @param {AnyElement} field @param {AnyElement} next
 */
function carriesOn(field, next) {
  if (!(field instanceof HTMLInputElement && next instanceof HTMLInputElement)) return false;
  if (next.type !== field.type || next.maxLength !== field.maxLength) return false;
  if (!field.isConnected) return next.name === field.name && isSecret(next);
  const isFull = field.maxLength > 0 && field.maxLength <= 6 ? field.value.length >= field.maxLength
    : field.value.length === 1 && Math.max(field.offsetWidth, next.offsetWidth) <= MAX_BOX_WIDTH;
  return isFull && isSecret(next);
}

/** Whether the focus is where the text may go. */
function isOnGuardedField() {
  const focused = focusedElement();
  if (guard.field && focused !== guard.field && carriesOn(guard.field, focused)) guard.field = focused;
  return guard.field !== null && focused === guard.field && (document.hasFocus() || !guard.hadFocus);
}

/** @param {Event} event */
function onGuardedEvent(event) {
  if (performance.now() > guard.lapses) return dropGuard();
  if (!event.isTrusted) return;
  if (event.type === 'blur' || isOnGuardedField()) return void guard.seen.push(event);
  if (event.type === 'input') return; // Too late to stop, and the field's own if the focus has only just moved.
  event.preventDefault();
  event.stopImmediatePropagation();
  guard.hasStopped ||= event.type !== 'keyup';
}

/**
 * Throws unless the `sent` characters so far went into the field and, if more follow, the focus is still there.
 * @param {number} sent @param {boolean} hasMore
 */
export function checkGuard(sent, hasMore) {
  if (!guard) throw new Refusal('entering the text took too long. Read the page again.');
  const seen = guard.seen.splice(0), isThere = isOnGuardedField();
  // A page may handle a key itself, and Enter or a key that a full field drops gives no `input`.
  const wasTaken = seen.some(event => event.type === 'input'
    || (event.type !== 'keyup' && (event.defaultPrevented || (event instanceof KeyboardEvent && event.key === 'Enter'))));
  if (!guard.hasStopped && (wasTaken || (isThere && !seen.some(event => event.type === 'blur')))) guard.arrived = sent;
  guard.lapses = performance.now() + GUARD_LAPSES_MS;
  if (guard.arrived < sent || (hasMore && !isThere)) {
    throw new Refusal(`the page moved the focus out of the secret field after ${guard.arrived} of ${guard.length} characters, so the rest was not entered. Read the page again, and replace the field's text with setValue.`);
  }
}

/**
 * Gives what `focusOn` does, and whether a guard is now armed.
 * @param {number | null} index @param {Entry} entry
 */
export function beginTyping(index, entry) {
  const frameId = focusOn(index, true);
  return [frameId, frameId === null && guardIfSecret(entry)];
}

/** @param {AnyElement} element */
function announce(element) {
  element.dispatchEvent(new Event('input', { bubbles: true, composed: true }));
  element.dispatchEvent(new Event('change', { bubbles: true }));
}

/**
 * A widget that draws its own list keeps the <select> out of sight, and may take the focus from it at once.
 * @param {number} index
 */
export function focusSelect(index) {
  const select = usable(index), before = focusedElement();
  if (select.localName !== 'select') throw new Refusal(`element ${index} is not a <select>. Click it, then click an option.`);
  let wasReached = before === select;
  const note = () => (wasReached = true);
  select.addEventListener('focus', note);
  select.focus();
  select.removeEventListener('focus', note);
  if (!wasReached && focusedElement() === before) throw new Refusal(`element ${index} ${UNFOCUSABLE}`);
}

/**
 * Selects options of a <select>, and gives the values that it then holds.
 * @param {number} index @param {Choice[]} choices
 */
export function choose(index, choices) {
  const select = usable(index);
  if (choices.length !== 1 && !select.multiple) throw new Refusal(`element ${index} takes one option, not ${choices.length}`);
  const options = [...select.options];
  const chosen = choices.map(choice => {
    const { label, value, index: place } = typeof choice === 'string' ? { label: choice, value: choice } : choice;
    const option = options.find(each => typeof label === 'string' && tidy(each.label) === tidy(label)) ?? options.find(each => each.value === value) ?? options[place];
    if (!option) throw new Refusal(`element ${index} has no option ${JSON.stringify(choice)}. It has: ${JSON.stringify(optionsOf(select))}`);
    if (isDisabled(option)) throw new Refusal(`the option ${JSON.stringify(choice)} is disabled`);
    return option;
  });
  for (const option of options) option.selected = chosen.includes(option);
  announce(select);
  const kept = Array.from(select.selectedOptions, option => option.value);
  if (!chosen.every(option => kept.includes(option.value))) {
    throw new Refusal(`element ${index} was given the choice, but did not keep it: it now holds ${JSON.stringify(fieldValue(select).slice(0, 200))}`);
  }
  return kept;
}

/** @param {number} index @param {string} value @returns {void} */
export function setDirectly(index, value) {
  const element = usable(index);
  if (element.localName === 'select') return void choose(index, [value]);
  const before = element.value;
  element.value = value;
  const kept = element.type === 'range' ? value.trim() !== '' && Number(element.value) === Number(value) : element.value.toLowerCase() === value.toLowerCase();
  if (!kept) {
    element.value = before;
    const example = FORMATS[element.type] ? `Write it like ${FORMATS[element.type]}.` : `It takes ${element.min || 0} to ${element.max || 100} in steps of ${element.step || 1}.`;
    throw new Refusal(`element ${index} is a ${element.type} field, and does not accept ${JSON.stringify(value)}. ${example}`);
  }
  announce(element);
}

/**
 * Gives whether the value can be typed, in which case the old text is now selected, and whether a guard is armed.
 * @param {number} index @param {Entry} entry
 */
export function beginFill(index, entry) {
  const element = usable(index);
  if (element.localName === 'select') return focusSelect(index), [false, false];
  if (element.type === 'file') throw new Refusal(`element ${index} is a file field. Use upload.`);
  if (!takesText(element)) throw new Refusal(`element ${index} is not a field. Use click for buttons, checkboxes and radios, and arrow keys for sliders.`);
  if (focusOn(index, true)) throw new Refusal(`element ${index} handed the focus to a frame`);
  if (SET_DIRECTLY.has(element.type)) return [false, false];
  selectAll(element);
  return [true, guardIfSecret(entry)];
}

/** @param {number} index @param {string} value */
export function checkFill(index, value) {
  const node = nodes.get(index).deref(), element = node.control ?? node;
  const actual = element.isContentEditable ? element.innerText : element.value;
  if (element.localName === 'select' || actual === undefined) return;
  /**
   * A field may add its own spacing and punctuation, as for a phone number, but must lose nothing.
   * @param {string} text
   */
  const essence = text => (SET_DIRECTLY.has(element.type) ? text.toLowerCase() : text).replace(/[\s()\-/]/g, '');
  const isNumber = element.type === 'number' || element.type === 'range';
  if (isNumber ? Number(actual) !== Number(value) || !actual !== !value : essence(actual) !== essence(value)) {
    throw new Refusal(`element ${index} did not keep the value${isSecret(element) ? '' : `: it now holds ${JSON.stringify(actual.slice(0, 200))}`}`);
  }
}

/**
 * The system's clipboard is the user's, so the page is handed one of its own. Gives any text that must still be inserted.
 * @param {string} text @param {boolean} isHtml
 */
export function paste(text, isHtml) {
  if (guard?.field) checkGuard(0, true);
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
  if (isField && isSecret(element)) throw new Refusal(`element ${index} holds a password or a card number, in which text cannot be searched`);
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
