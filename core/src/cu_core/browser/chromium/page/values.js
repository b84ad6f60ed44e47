// Reads back what was entered from the live field, which may be a copy that the page has drawn since, and commits it.
import { boxOf, descendantsOf, focusedElement, isWithin, parentOf, tagOf, tidy } from './dom.js';
import { isSecret, nameOf } from './names.js';
import { refreshStyles } from './styles.js';
import { topElementAt } from './targets.js';
import { editorOf, outwards } from './widgets.js';

const NEARBY_LEVELS = 3;
const MAX_NEARBY = 200;
const BELOW_PIXELS = [14, 40];

/**
 * A field that text went into, as it was before.
 * @typedef {object} Entered
 * @property {AnyElement} field
 * @property {string} likeness
 * @property {AnyElement[]} around
 * @property {string} before
 * @property {AnyElement[]} below What showed under it.
 * @property {boolean} isSecret
 */
/** One field, or a row of boxes. @type {Entered[]} */
let entered = [];

/** @param {AnyElement} field */
function likenessOf(field) {
  const tag = tagOf(field);
  return JSON.stringify([tag, field.type, field.getAttribute('name'), nameOf(field, tag, 'textbox')]);
}

/** @param {AnyElement} field */
const heldText = field => (field.isContentEditable ? field.innerText : field.value);

/** @param {AnyElement} field */
function whatIsBelow(field) {
  const { left, width, bottom } = boxOf(field);
  return BELOW_PIXELS.map(pixels => topElementAt(left + Math.min(width / 2, 30), bottom + pixels));
}

/** @param {AnyElement} field @param {boolean} isFirst @param {AnyElement | null} replaced @returns {void} */
export function noteEntry(field, isFirst, replaced = null) {
  const earlier = !isFirst && entered.find(each => each.field === replaced);
  if (earlier) return void (earlier.field = field);
  const noted = { field, likeness: likenessOf(field), around: [...outwards(field)], before: heldText(field) ?? '', below: whatIsBelow(field), isSecret: isSecret(field) };
  entered = isFirst ? [noted] : [...entered, noted];
}

/** @param {AnyElement} field @param {AnyElement} next */
export function isRedrawn(field, next) {
  refreshStyles();
  return entered.find(each => each.field === field)?.likeness === likenessOf(next);
}

/** @param {Entered} noted @param {number} place @returns {AnyElement | undefined} */
function liveField(noted, place = 0) {
  if (noted.field.isConnected) return noted.field;
  refreshStyles();
  const scope = noted.around.find(each => each.isConnected) ?? document, tag = tagOf(noted.field);
  const alike = descendantsOf(scope).filter(each => tagOf(each) === tag && likenessOf(each) === noted.likeness);
  const { id } = noted.field;
  return (id ? alike.find(each => each.id === id) : undefined) ?? (alike.length === 1 ? alike[0] : entered.length > 1 ? alike[place] : alike.find(each => each === focusedElement()));
}

/** The field that was last given text, as it is now. */
export const enteredField = () => liveField(entered.at(-1), entered.length - 1);

/** @param {AnyElement} field */
function isOutOfSight(field) {
  const { width, height, right, bottom } = boxOf(field);
  return Math.min(width, height) < 2 || right + scrollX <= 0 || bottom + scrollY <= 0 || !field.checkVisibility({ opacityProperty: true });
}

/** What the fields hold now. `text` is null if they are gone, or never held any text of their own. */
export function readBack() {
  const live = entered.map(liveField), [field] = live, [{ before }] = entered;
  const isReadable = live.every(each => each && heldText(each) !== undefined && !editorOf(each) && tagOf(each) !== 'select');
  const text = isReadable ? live.map(heldText).join('') : null;
  const widget = text?.trim() === '' ? outwards(parentOf(field)).take(NEARBY_LEVELS).toArray().findLast(each => each.getElementsByTagName('*').length < MAX_NEARBY) : null;
  // A field for tags empties itself, and shows each beside it.
  const beside = widget ? descendantsOf(widget).flatMap(each => [...each.childNodes]).filter(node => node instanceof Text).map(node => tidy(node.data)) : [];
  return { text, before, beside, isGone: !field, isHidden: Boolean(field) && isOutOfSight(field), isRich: field?.isContentEditable === true, isSecret: entered.some(each => each.isSecret), isPassword: field?.type === 'password' };
}

/** @param {AnyElement} element */
export function announce(element) {
  element.dispatchEvent(new Event('input', { bubbles: true, composed: true }));
  element.dispatchEvent(new Event('change', { bubbles: true }));
}

/**
 * Leaves the field as a person does, which sends `change`, and gives whether it did. Leaving would close a list of
 * suggestions or an editor that the page opened, so those get `change` alone.
 * @param {boolean} mayLeave
 */
export function commit(mayLeave) {
  const field = enteredField(), { below } = entered.at(-1);
  if (!field || !isWithin(focusedElement(), field)) return false;
  if (mayLeave && whatIsBelow(field).every((each, at) => each === below[at] || !each || isWithin(field, each))) return field.blur(), true;
  if (field.isContentEditable || heldText(field) === entered.at(-1).before) return false;
  field.dispatchEvent(new Event('change', { bubbles: true }));
  cuEarly.announced.set(field, field.value);
  return false;
}

export function leaveField() {
  enteredField()?.blur();
}

/** Gives whether the field has the focus. Unless `isForced`, one that the page has put elsewhere stays there. */
export function returnToField(isForced = false) {
  const field = enteredField();
  if (isForced || focusedElement() === document.body) field?.focus({ preventScroll: true });
  return Boolean(field) && focusedElement() === field;
}
