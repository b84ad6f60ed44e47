// Keeps text in the field that it is meant for, by judging each key as it arrives. See text_guard.py.
import { boxOf, focusedElement, tagOf } from './dom.js';
import { Refusal } from './errors.js';
import { focusOn, takesText } from './fields.js';
import { isSecret, noteCardNumber, roleOf, words } from './names.js';
import { halt, judgeWith } from './receipts.js';
import { pause } from './targets.js';
import { isRedrawn, noteEntry } from './values.js';
import { openPicker } from './widgets.js';

const GUARDED_EVENTS = words('keydown keypress beforeinput textInput input keyup blur');
const PRESSED_BY_KEYS = words('button link checkbox radio switch tab menuitem menuitemcheckbox menuitemradio');
const MAX_BOX_WIDTH = 100;
const MAX_BOX_LENGTH = 6;
const MAX_BOX_GAP = 40;
const ADVANCE_MS = 600;
const ADVANCE_POLL_MS = 5;
const MAX_RETURNS = 3;
/**
 * @typedef {object} Guard
 * @property {AnyElement | null} field Null in the tab's other documents, where nothing may be entered.
 * @property {boolean} isSecret
 * @property {number} length
 * @property {number} arrived How many characters are known to be in the field.
 * @property {number} returns How often the focus has been brought back with nothing gained.
 * @property {boolean} hadFocus
 * @property {Event[]} seen The field's events since the last check, and any loss of the focus.
 * @property {boolean} [hasStopped]
 */
/** @type {Guard} */
let guard = null;

/** @param {AnyElement | null} field */
export function guardField(field, length = 0) {
  guard = { field, length, isSecret: field !== null && isSecret(field), arrived: 0, returns: 0, hadFocus: document.hasFocus(), seen: [] };
  judgeWith(judgeText);
}

/**
 * Guards the focused element, and gives whether it is secret.
 * @param {Entry} entry
 */
export function guardFocused({ length, isCard }) {
  const field = focusedElement();
  if (isCard) noteCardNumber(field);
  guardField(field, length);
  noteEntry(field, true);
  return guard.isSecret;
}

/** @param {AnyElement} field */
const isFullBox = field => field instanceof HTMLInputElement
  && (field.maxLength > 0 ? field.maxLength <= MAX_BOX_LENGTH && field.value.length >= field.maxLength : field.value.length > 0 && field.offsetWidth <= MAX_BOX_WIDTH);

/** The input beside this one, if they look like boxes of one code. @param {AnyElement} field */
export function nextBox(field) {
  if (!(field instanceof HTMLInputElement) || (field.maxLength > 0 ? field.maxLength > MAX_BOX_LENGTH : field.offsetWidth > field.offsetHeight * 2)) return null;
  const inputs = [.../** @type {Document} */ (field.getRootNode()).querySelectorAll('input')], next = inputs[inputs.indexOf(field) + 1];
  if (!next || next.type !== field.type || next.maxLength !== field.maxLength) return null;
  const box = boxOf(field), beside = boxOf(next);
  return Math.abs(beside.top - box.top) < 2 && Math.abs(beside.width - box.width) < 2 && Math.abs(beside.x - box.x) < box.width + MAX_BOX_GAP ? next : null;
}

/**
 * Whether `next` stands in for `field`: the same field drawn again, the box after a full one, or the editor that a cell opens.
 * @param {AnyElement} field @param {AnyElement} next
 */
function carriesOn(field, next) {
  if (!next || !takesText(next)) return false;
  if (!takesText(field)) return !guard.isSecret;
  if (guard.isSecret && !(isSecret(next) && next.type === field.type)) return false;
  if (!field.isConnected) return isRedrawn(field, next);
  const isAfter = field.compareDocumentPosition(next) & Node.DOCUMENT_POSITION_FOLLOWING || field.getRootNode() !== next.getRootNode();
  return Boolean(isAfter) && isFullBox(field) && next instanceof HTMLInputElement && (next.offsetWidth <= MAX_BOX_WIDTH || (next.maxLength > 0 && next.maxLength <= MAX_BOX_LENGTH));
}

/** Whether the focus is where the text may go. */
function isOnGuardedField() {
  const focused = focusedElement();
  if (guard.field && focused !== guard.field && carriesOn(guard.field, focused)) {
    if (!takesText(guard.field)) guard.isSecret = isSecret(focused);
    noteEntry(focused, !takesText(guard.field), guard.field.isConnected ? null : guard.field);
    guard.field = focused;
  }
  return guard.field !== null && focused === guard.field && (document.hasFocus() || !guard.hadFocus);
}

/** @param {Event} event @returns {void} */
function judgeText(event) {
  if (!GUARDED_EVENTS.has(event.type)) return;
  if (event.type === 'blur' || isOnGuardedField()) return void guard.seen.push(event);
  if (event.type === 'input') return; // Too late to stop, and the field's own if the focus has only just moved.
  halt(event);
  // Enter has done its work once the field has heard it, and that may be to move the focus.
  guard.hasStopped ||= event.type !== 'keyup' && !guard.seen.some(each => Reflect.get(each, 'key') === 'Enter');
}

/** A row of boxes moves the focus on after each is full, and some take their time. Where none does, a person would. */
async function advance() {
  const { field } = guard, next = isFullBox(field) && nextBox(field), hasLimit = /** @type {HTMLInputElement} */ (field).maxLength > 0;
  if (!next || !(hasLimit || (field.value.length === 1 && nextBox(next) !== null) || guard.arrived > field.value.length)) return;
  for (const end = performance.now() + ADVANCE_MS; focusedElement() === field && performance.now() < end; ) await pause(ADVANCE_POLL_MS);
  if (focusedElement() === field && hasLimit) next.focus();
}

/**
 * Gives how many of the `sent` characters are in the field. If more follow, it has the focus again, or this throws.
 * @param {number} sent @param {boolean} hasMore
 */
export async function checkGuard(sent, hasMore) {
  const seen = guard.seen.splice(0), wasStopped = guard.hasStopped, wasHeard = seen.some(event => event.type !== 'blur') || Boolean(openPicker());
  // A page may handle a key itself, and Enter or a key that a full field drops gives no `input`.
  const wasTaken = seen.some(event => event.type === 'input' || (event.type !== 'keyup' && (event.defaultPrevented || Reflect.get(event, 'key') === 'Enter')));
  const hasStayed = isOnGuardedField() && (!takesText(guard.field) || !seen.some(event => event.type === 'blur'));
  if (sent > guard.arrived && !wasStopped && wasHeard && (wasTaken || hasStayed)) [guard.arrived, guard.returns] = [sent, 0];
  guard.hasStopped = false;
  judgeWith(judgeText);
  if (hasMore && guard.arrived === sent && sent > 0) await advance();
  if (guard.arrived === sent && (!hasMore || isOnGuardedField())) return sent;
  const count = `after ${guard.arrived} of ${guard.length} characters`;
  if (guard.isSecret) throw new Refusal(`the page moved the focus out of the secret field ${count}, so the rest was not entered. Read the page again, and replace the field's text with setValue.`);
  // A key that nothing here heard went elsewhere, and must not be sent twice.
  if (guard.arrived < sent && !(wasHeard || wasStopped)) throw new Refusal(`the text stopped reaching the field ${count}. A frame, or a window of Chrome's own, may have taken the keys. Read the page again.`);
  if (guard.returns++ < MAX_RETURNS) guard.field.focus();
  guard.seen.length = 0;
  if (guard.returns <= MAX_RETURNS && isOnGuardedField()) return guard.arrived;
  throw new Refusal(`the page moved the focus out of the field ${count}, so the rest was not entered. Read the page again.`);
}

/**
 * Gives what `focusOn` does, and whether the field is secret.
 * @param {number | null} index @param {Entry} entry
 */
export function beginTyping(index, entry) {
  const frameId = focusOn(index, true);
  if (frameId !== null) return [frameId, false];
  const focused = focusedElement(), role = roleOf(focused, tagOf(focused));
  if (PRESSED_BY_KEYS.has(role) && !takesText(focused)) {
    throw new Refusal(`${index === null ? 'the focused element' : `element ${index}`} is a ${role}, which takes no text, and a space would press it. Pass a field's index, or use pressKey.`);
  }
  return [null, guardFocused(entry)];
}
