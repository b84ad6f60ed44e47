// Compares a name that the model gives with those on the page, and finds the field that some text is the caption of.
import { attributeOf, descendantsOf, drawnIn, isVisible, isWithin, matches, nextElementOf, parentOf, tagOf, tidy } from './dom.js';
import { GLYPHS, INPUT_ROLES, givenName, labelText, roleOf, words } from './names.js';
import { isClickable } from './styles.js';
import { editorOf, outwards } from './widgets.js';

const VALUE_ROLES = words('textbox searchbox combobox listbox slider spinbutton checkbox radio switch menuitemcheckbox menuitemradio');
export const FIELD_GROUP = 'fieldset, [role=group], [role=radiogroup]';
const ANY_BUTTON = 'a[href], button, input, [role=button], [role=link]';
const CAPTION_LEVELS = 5;
const MAX_COMPARED_LETTERS = 80;
const ARROWS = String.raw`(?: ?[▲△▴▵▼▽▾▿↑↓↕⇅⇵⬆⬇⬍🔼🔽]\ufe0f?)+`;
const SORT_ARROW = new RegExp(`(?<=[\\p{L}\\p{N}\\p{P}\\p{Sc}])${ARROWS}$|^${ARROWS} ?(?=[\\p{L}\\p{N}])`, 'gu');

/** @param {string} text */
export const withoutSortArrow = text => text.replace(SORT_ARROW, '');

/** A name without what a reader would not repeat: case, kinds of dash and quote, a closing colon or asterisk. @param {string} text */
export const plainName = text => tidy(text.normalize('NFKC').replace(GLYPHS, '').replace(/[‐‑‒–—−]/g, '-').replace(/[‘’]/g, "'").replace(/[“”]/g, '"')
  .toLowerCase()).replace(/^\* ?(?=.)|(?<=.)(?: ?[:*]| ?\.\.\.)+$/g, '');

/** Also without symbols at its ends, and a closing count, shortcut or remark in brackets. @param {string} plain */
export const coreName = plain => withoutSortArrow(plain).replace(/(?<=.) ?\((?:\d+|optional|required|(?:ctrl|alt|shift|cmd|esc|enter|f\d|[⌘⇧⌥])[^()]*)\)$| (?:(?:ctrl|alt|shift|cmd)\+\S+|f\d\d?)$/, '')
  .replace(/^[^\p{L}\p{N}]+ (?=.)|(?<=.) [^\p{L}\p{N}]+$|(?<=\p{L})[.!?]$/gu, '');

/** How alike two names are, from 0 to 2, by their pairs of letters. @param {string} wanted @param {string} name */
export function nearness(wanted, name) {
  const pairsOf = (/** @type {string} */ text) => new Set(Array.from(text.slice(0, MAX_COMPARED_LETTERS), (_, at) => text.slice(at, at + 2)));
  const [these, those] = [pairsOf(wanted), pairsOf(name)];
  // "Edit" is no part of "credit".
  const start = wanted.indexOf(name), holds = name.includes(wanted) || (name.length > 2 && start >= 0 && !/[a-z]/.test(wanted[start - 1] ?? ''));
  return Number(holds) + (2 * [...these].filter(pair => those.has(pair)).length) / (these.size + those.size);
}

/** @param {AnyElement} element */
export const opensList = element => /^(listbox|menu|tree|true|dialog|grid)$/.test(attributeOf(element, 'aria-haspopup') ?? '');

/** @param {AnyElement} element */
export function takesValue(element) {
  const tag = tagOf(element);
  if (tag === 'input') return element.type === 'file' || (element.type !== 'hidden' && INPUT_ROLES.get(element.type) !== 'button');
  return VALUE_ROLES.has(roleOf(element, tag)) || attributeOf(element, 'aria-pressed') !== null || opensList(element);
}

/** Whether a person can work it: a widget may draw its label, or an editor its text, in place of the real field. @param {AnyElement} element */
export function isOffered(element) {
  // A label that floats over its field is a copy, which is hidden from screen readers.
  if (outwards(element).some(each => (attributeOf(each, 'aria-hidden') === 'true' && tagOf(each) !== 'label') || attributeOf(each, 'inert') !== null)) return false;
  if (isVisible(element) || (takesValue(element) && element.checkVisibility({ visibilityProperty: true })) || editorOf(element)) return true;
  return /^(checkbox|radio|file)$/.test(element.type) && Array.from(element.labels ?? []).some(isVisible);
}

/** The fields in an element, without the parts of each. @param {AnyElement} scope */
export function fieldsIn(scope) {
  const found = drawnIn(scope).filter(each => takesValue(each) && isOffered(each));
  return found.filter(each => !found.some(other => other !== each && isWithin(each, other)));
}

/** What has no role of a field, but stands where a label's field would. @type {WeakSet<Element>} */
const labelledOpeners = new WeakSet();
/** @param {AnyElement} element */
export const isLabelledOpener = element => labelledOpeners.has(element);

/** @param {AnyElement} field */
export const isTick = field => /^(checkbox|radio|menuitemcheckbox|menuitemradio)$/.test(roleOf(field, tagOf(field)));

/**
 * The field or the group of fields that an element's text is the caption of: by its `for`, or else the next one in
 * the smallest box that has any. Failing that, something clickable beside it, which may open a list.
 * @param {AnyElement} caption @param {AnyNode} text Its words, if it holds more. @returns {AnyElement | undefined}
 */
export function fieldCaptioned(caption, text = caption) {
  const label = caption.closest('label'), root = /** @type {Document} */ (caption.getRootNode());
  /** @type {AnyElement} */
  const named = label?.control ?? (label?.htmlFor ? root.getElementById(label.htmlFor) : null);
  if (named && isOffered(named)) return named;
  if (caption.closest('legend')) return caption.closest('fieldset');
  const before = /** @type {AnyElement} */ (text.previousSibling);
  if (before instanceof Element && isTick(before) && !labelText(before) && !givenName(before)) return before;
  for (const box of outwards(caption).take(CAPTION_LEVELS)) {
    const all = fieldsIn(box), after = all.filter(each => text.compareDocumentPosition(each) & Node.DOCUMENT_POSITION_FOLLOWING);
    if (all.length === 1 && (isTick(all[0]) || roleOf(all[0], tagOf(all[0])) === 'switch')) return all[0];
    // An editor's tool bar comes before it.
    const plain = after.filter(each => !matches(each, 'button, [role=button], [role=toolbar] *'));
    if (after.length) return groupOrFirst(box, text, plain.length ? plain : after);
    const next = nextElementOf(box);
    // A button does something, and says so if that is to open a list.
    const opener = label && next && !next.querySelector(ANY_BUTTON) && !matches(next, ANY_BUTTON) && !fieldsIn(next).length && !takesValue(next)
      && [next, ...descendantsOf(next)].find(each => isVisible(each) && isClickable(each, getComputedStyle(each)));
    if (opener && tidy(opener.innerText ?? '') === tidy(next.innerText ?? '')) return labelledOpeners.add(opener), opener;
    if (matches(box, 'form, body, tr, li, [role=row]')) break;
  }
  return undefined;
}

/** The file field that comes straight after some words. One further on is not a drop zone's. @param {AnyElement} caption @param {AnyNode} text */
export function fileFieldCaptioned(caption, text) {
  const field = fieldCaptioned(caption, text), gap = new Range();
  if (field?.type !== 'file' || text.getRootNode() !== field.getRootNode()) return undefined;
  gap.setStartAfter(text);
  gap.setEndBefore(field);
  return caption.closest('label') || !/\p{L}/u.test(String(gap)) ? field : undefined;
}

/** @param {AnyElement} box @param {AnyNode} caption @param {AnyElement[]} fields Those after the caption. */
function groupOrFirst(box, caption, fields) {
  const [first, second] = fields;
  if (isTick(first)) {
    const group = second && isTick(second) && outwards(first).find(each => isWithin(second, each));
    if (group && isWithin(group, box) && fieldsIn(group).every(isTick)) return group;
  }
  const group = parentOf(first).closest(FIELD_GROUP);
  if (group && !isWithin(caption, group) && fieldsIn(group).length > 1) return group;
  // A heading is no caption of a field that has its own.
  const gap = new Range();
  gap.setStartAfter(caption);
  if (caption.getRootNode() === first.getRootNode()) gap.setEndBefore(first);
  const isLoose = !outwards(caption).some(each => each instanceof HTMLLabelElement) && (fields.length > 1 || /\p{L}/u.test(String(gap)));
  const own = labelText(first) || (isLoose && (givenName(first) || (/\p{L}/u.test(String(gap)) && attributeOf(first, 'placeholder'))));
  return own && !plainName(own).includes(plainName(caption.textContent)) ? undefined : first;
}
