// An element's ARIA role and accessible name, as Chrome computes them.
import { attributeOf, childrenOf, hasAttributes, isVisible, listening, matches, nextOf, parentOf, previousOf, tagOf, tidy, typeOf } from './dom.js';
import { generatedText, styles } from './styles.js';

/** @param {string} text */
export const words = text => new Set(text.split(/\s+/));
export const CONTROLS = words(`link button textbox searchbox checkbox radio combobox slider spinbutton switch tab
  menuitem menuitemcheckbox menuitemradio option treeitem`);
const NAMED_BY_CONTENT = words(`link button checkbox radio switch tab menuitem menuitemcheckbox menuitemradio option
  treeitem heading cell gridcell columnheader rowheader row tooltip generic`);
const KNOWN_ROLES = new Set([...CONTROLS, ...NAMED_BY_CONTENT, ...words(`alert alertdialog application article banner
  blockquote caption code complementary contentinfo dialog document feed figure form grid group img list listbox
  listitem log main menu menubar meter navigation note paragraph progressbar radiogroup region scrollbar search
  separator status table tablist tabpanel timer toolbar tree treegrid`)]);
export const TAG_ROLES = new Map(Object.entries({
  button: 'button', summary: 'button', textarea: 'textbox', option: 'option', iframe: 'iframe', frame: 'iframe',
  dialog: 'dialog', nav: 'navigation', tr: 'row', li: 'listitem', img: 'img', canvas: 'img', progress: 'progressbar',
  meter: 'meter', h1: 'heading', h2: 'heading', h3: 'heading', h4: 'heading', h5: 'heading', h6: 'heading',
}));
export const INPUT_ROLES = new Map(Object.entries({
  checkbox: 'checkbox', radio: 'radio', range: 'slider', number: 'spinbutton', search: 'searchbox',
  submit: 'button', reset: 'button', button: 'button', image: 'button', file: 'button',
}));
export const FIELDS = words('input textarea select');
export const NOT_RENDERED = words('script style noscript template title desc');
const NOT_IN_NAMES = words('menu tree group listbox dialog navigation');
/** Icon fonts draw characters of the private use areas, which say nothing. */
export const GLYPHS = /\p{Co}/gu;
export const MASK = '••••••••';

/** @param {AnyElement} element @param {string} tag */
export function roleOf(element, tag) {
  const written = attributeOf(element, 'role');
  if (written) {
    const role = KNOWN_ROLES.has(written) ? written : written.toLowerCase().split(/\s+/).find(each => KNOWN_ROLES.has(each));
    if (role && role !== 'generic') return role;
    if (/^(none|presentation)$/.test(written) && !matches(element, '[tabindex], a[href], button, input, select, textarea')) return undefined;
  }
  if (tag === 'a' || tag === 'area') return element.hasAttribute('href') || element.hasAttribute('xlink:href') || isListenedTo(element) ? 'link' : undefined;
  if (tag === 'input') return element.list && element.type !== 'range' ? 'combobox' : INPUT_ROLES.get(element.type) ?? 'textbox';
  if (tag === 'select') return element.multiple || element.size > 1 ? 'listbox' : 'combobox';
  return TAG_ROLES.get(tag) ?? (isEditor(element) ? 'textbox' : undefined);
}

/** @param {AnyElement} element */
export const isListenedTo = element => listening.has(element) || attributeOf(element, 'onclick') !== null;

/** @param {AnyElement} element */
export const isEditor = element => (attributeOf(element, 'contenteditable') !== null || element === document.body) && element.isContentEditable;

// A "show password" button changes the type, so a field that was ever seen as a secret stays one.
const secrets = new WeakSet();
new MutationObserver(changes => changes.forEach(({ target, oldValue }) => /^password$/i.test(oldValue) && secrets.add(target)))
  .observe(document, { subtree: true, attributeFilter: ['type'], attributeOldValue: true });
/** @param {AnyElement} element */
export function isSecret(element) {
  if (element.type === 'password' || /password|cc-number|cc-csc/i.test(attributeOf(element, 'autocomplete') ?? '')
    || ((element instanceof HTMLInputElement || isEditor(element)) && /disc|circle|square/.test(getComputedStyle(element).webkitTextSecurity))) secrets.add(element);
  return secrets.has(element) || globalThis.cuPerson?.hasTypedIn(element) || holdsCard(element) || isCalledPassword(element);
}

/** @param {AnyElement} field */
const isCalledPassword = field => (field.type === 'text' || isEditor(field))
  && Object.values(captionsOf(field)).flat().some(caption => /^(?:(?:current|old|new|confirm|repeat|your) )*(?:password|passphrase|passcode)$/.test(caption));

// ui/cards.py has the same rules for apps, and names the issuers.
const CARD_NAME = new RegExp([
  /\b(?:(?:credit|debit|bank|payment)?card|cc) ?(?:number|num|no|nr|code|verification|security)\b/,
  /\b(?:credit|debit) ?card$|\b(?:card|cc)?(?:cvv|cvc|csc|cvn|ccv)\b|\bsecurity ?code\b/,
  /karten(?:prüf)?nummer|sicherheitscode|cryptogramme|n[uú]m[eé]ro d[eio] (?:la )?(?:cart[eaã]|tarjeta)/,
  /c[oó]digo de segur|номер карты|カード番号|セキュリティコード|卡号|安全码|카드 ?번호/,
].map(part => part.source).join('|'));
const OTHER_NUMBER = /\b(?:order|tracking|invoice|reference|serial|imei|(?:tele)?phone|mobile)\b/;
const ISSUED = [
  /^4\d{15}(?:\d{3})?$/,
  /^(?:5[1-5]\d\d|222[1-9]|22[3-9]\d|2[3-6]\d\d|27[01]\d|2720)\d{12}$/,
  /^(?:3[47]\d{13}|3(?:0[0-5]|[689]\d)\d{11}(?:\d\d)?)$/,
  /^(?:35(?:2[89]|[3-8]\d)|6011|64[4-9]\d|6[025]\d\d|220[0-4])\d{12,15}$/,
  /^(?:50(?:18|20|38)|5893|6304|67(?:59|6[1-3]))\d{12,15}$/,
];
const CARD_FIELDS = words('text tel number search hidden textarea');
const ANY_FIELD = 'input:not([type=hidden]), textarea, select, [contenteditable]';
const MAX_CAPTION = 80;
const CAPTION_REACH = 4;
/** The fields that have had a card's number. Deleting or adding a character must not reveal the rest. */
const cardFields = new WeakSet();

/** @param {string} text */
function isCardNumber(text) {
  const digits = text.replace(/[\s.-]/g, '');
  if (!ISSUED.some(pattern => pattern.test(digits))) return false;
  const weighted = [...digits].reverse().map((digit, place) => Number(digit) * (1 + (place % 2)));
  return weighted.reduce((sum, each) => sum + Math.floor(each / 10) + (each % 10), 0) % 10 === 0;
}

/** @param {string | null} name */
const wordsOf = name => (name ?? '').replaceAll('#', ' no ').replace(/(?<=[a-z])(?=[A-Z])/g, ' ').replace(/\P{L}+/gu, ' ').trim().toLowerCase();

/**
 * The first words on one side of a node among its siblings. Null if another field comes first.
 * @param {AnyNode} node @param {(node: Node) => AnyNode} step
 */
function wordsBeside(node, step) {
  for (let next = step(node), left = CAPTION_REACH * 2; next && left; next = step(next), left--) {
    const type = typeOf(next);
    if (type === Node.ELEMENT_NODE && (matches(next, ANY_FIELD) || Element.prototype.querySelector.call(next, ANY_FIELD))) return null;
    const isText = type === Node.TEXT_NODE || (type === Node.ELEMENT_NODE && !NOT_RENDERED.has(tagOf(next)));
    if (isText && /\p{L}/u.test(next.textContent)) return tidy(next.textContent);
  }
  return '';
}

/**
 * The text that a person would take for a field's label: what comes just before it, what follows it in a box of
 * their own, or the cell above.
 * @param {AnyElement} field
 */
function textsNear(field) {
  const texts = [];
  for (let at = field, left = CAPTION_REACH; at && left; at = parentOf(at), left--) {
    const before = wordsBeside(at, previousOf);
    if (at instanceof HTMLTableCellElement) {
      const table = at.closest('table'), head = table.tHead?.lastElementChild ?? table.querySelector('tr:has(> th + th), tr:has(> th:only-child)');
      for (const above of [parentOf(at).previousElementSibling, head]) texts.push(tidy(above?.children[at.cellIndex]?.textContent ?? ''));
    }
    if (before !== '') return [...texts, before ?? ''];
    if (parentOf(at) && Element.prototype.querySelectorAll.call(parentOf(at), ANY_FIELD).length === 1) texts.push(wordsBeside(at, nextOf));
  }
  return texts;
}

/**
 * What a field is called, by its labels or else the text near it, and then by its markup. Not `nameOf`, which reads
 * other fields' values.
 * @param {AnyElement} field
 */
function captionsOf(field) {
  const labels = [...(field.ariaLabelledByElements ?? []), ...(labelsOf(field) ?? [])].map(label => label.textContent);
  const [given, ...written] = ['aria-label', 'placeholder', 'aria-placeholder', 'data-placeholder', 'title', 'name', 'id'].map(name => attributeOf(field, name));
  const near = labels.length || given || field.type === 'hidden' ? [] : textsNear(field).filter(text => text?.length <= MAX_CAPTION);
  const captions = [...labels, given, ...written].map(wordsOf).filter(Boolean);
  return { captions, near: near.map(wordsOf) };
}

/**
 * Notes that a field has, or is being given, a valid card number. One order number in ten is valid by chance.
 * @param {AnyElement} field
 */
export function noteCardNumber(field) {
  if (!OTHER_NUMBER.test(captionsOf(field).captions[0] ?? '')) cardFields.add(field);
}

/** @param {AnyElement} field */
function holdsCard(field) {
  const isField = FIELDS.has(tagOf(field));
  if (!(isField ? CARD_FIELDS.has(field.type) : isEditor(field))) return false;
  const value = isField ? field.value : field.textContent;
  if (/\p{L}/u.test(value)) return cardFields.has(field) && /(?:\d[\s.-]?){12}/.test(value);
  if (isCardNumber(value) || isCardNumber(field.defaultValue ?? '')) noteCardNumber(field);
  if (field.type !== 'textarea' && !cardFields.has(field)) {
    const { captions, near } = captionsOf(field);
    if ([...captions, ...near].some(caption => CARD_NAME.test(caption))) cardFields.add(field);
  }
  return cardFields.has(field);
}

/** @param {AnyElement} element */
export const isSecretEditor = element => isEditor(element) && isSecret(element);

/**
 * An element's text or HTML, with that of secret editors masked. Unlike an input's value, theirs is part of the page's.
 * @param {AnyElement} element @param {'innerText' | 'textContent' | 'outerHTML'} kind
 */
export function withoutSecrets(element, kind) {
  let text = element[kind] ?? element.textContent;
  const around = element.isContentEditable && element.closest('[contenteditable]');
  if (around && isSecretEditor(around) && (around !== element || kind !== 'outerHTML')) return text.trim() && MASK;
  for (const editor of /** @type {AnyElement[]} */ ([element, ...Element.prototype.querySelectorAll.call(element, '[contenteditable]')])) {
    if (!isSecretEditor(editor) || !editor.textContent.trim()) continue;
    const masked = /** @type {AnyElement} */ (editor.cloneNode());
    masked.textContent = MASK;
    text = text.replaceAll(editor[kind].trim() || editor.textContent, () => masked[kind]);
  }
  return text;
}

/** @param {AnyElement} element */
export function fieldValue(element) {
  if (tagOf(element) === 'select') return Array.from(element.selectedOptions, option => option.label).join(', ');
  if (element.type === 'file') return Array.from(element.files, file => file.name).join(', ');
  return isSecret(element) ? element.value && MASK : element.value;
}

/**
 * The text that an element's content gives to the name of `named`.
 * @param {AnyElement} element @param {AnyElement} named @param {boolean} [withHidden]
 */
function contentText(element, named, withHidden) {
  let text = '';
  for (const child of childrenOf(element)) {
    const type = typeOf(child);
    if (type === Node.TEXT_NODE) text += child.data;
    else if (type === Node.ELEMENT_NODE && child !== named) text += partText(child, named, withHidden);
  }
  return styles.mayGenerate(element) ? generatedText(element, '::before') + text + generatedText(element, '::after') : text;
}

/** @param {AnyElement} element @param {AnyElement} named @param {boolean} [withHidden] @returns {string} */
function partText(element, named, withHidden) {
  const tag = tagOf(element);
  if (NOT_RENDERED.has(tag)) return '';
  const { display, visibility } = getComputedStyle(element), plain = !hasAttributes(element);
  if (!withHidden && (display === 'none' || visibility !== 'visible' || (!plain && attributeOf(element, 'aria-hidden') === 'true'))) return '';
  if (!plain && NOT_IN_NAMES.has(attributeOf(element, 'role'))) return ' ';
  if (FIELDS.has(tag)) {
    const role = roleOf(element, tag);
    return ` ${role === 'button' ? nativeName(element, tag) : role === 'checkbox' || role === 'radio' ? attributeOf(element, 'aria-label') ?? '' : fieldValue(element)} `;
  }
  if (!plain && isSecretEditor(element)) return ` ${withoutSecrets(element, 'textContent')} `;
  const own = (!plain && givenName(element, named !== element && !withHidden)) || nativeName(element, tag);
  if (own) return ` ${own} `;
  const text = contentText(element, named, withHidden);
  return display === 'inline' && tag !== 'br' ? text : ` ${text} `;
}

let followingLabels = false;
/** @param {AnyElement} element @returns {string} */
export function givenName(element, follow = true) {
  if (follow && !followingLabels && attributeOf(element, 'aria-labelledby') !== null) {
    followingLabels = true;
    const name = tidy((element.ariaLabelledByElements ?? []).map(label => partText(label, null, !label.checkVisibility({ visibilityProperty: true }))).join(' '));
    followingLabels = false;
    if (name) return name;
  }
  const label = attributeOf(element, 'aria-label');
  return label ? tidy(label) : '';
}

/** @param {AnyElement} element @param {string} tag */
export function nativeName(element, tag) {
  if (tag === 'img' || tag === 'area') return attributeOf(element, 'alt') ?? attributeOf(element, 'title') ?? '';
  if (tag === 'svg') return element.querySelector(':scope > title')?.textContent ?? '';
  if (tag === 'option') return element.label;
  if (tag !== 'input' || INPUT_ROLES.get(element.type) !== 'button') return '';
  if (element.type === 'file') return element.multiple ? 'Choose Files' : 'Choose File';
  if (element.type === 'image') return element.alt || element.value || element.title || 'Submit';
  return attributeOf(element, 'value') ?? { submit: 'Submit', reset: 'Reset' }[element.type] ?? '';
}

/**
 * A control's own `labels` searches the whole document, which for every button of a long table takes far too long.
 * @param {AnyElement} element
 */
function labelsOf(element) {
  const root = /** @type {Document | ShadowRoot} */ (Node.prototype.getRootNode.call(element));
  if (!styles.labels.has(root)) styles.labels.set(root, Map.groupBy(root.querySelectorAll('label'), label => label.control));
  return styles.labels.get(root).get(element);
}

/** @param {AnyElement} element */
export function labelText(element) {
  const labels = labelsOf(element)?.filter(label => label.checkVisibility() || isVisible(label));
  return labels ? tidy(labels.map(label => givenName(label) || contentText(label, element)).join(' ')) : '';
}

/** @param {AnyElement} element @param {string} tag @param {string} role */
export function nameOf(element, tag, role) {
  return givenName(element)
    || (FIELDS.has(tag) || tag === 'button' ? labelText(element) : '')
    || tidy(nativeName(element, tag))
    || (NAMED_BY_CONTENT.has(role) && !FIELDS.has(tag) ? tidy(contentText(element, element)) : '')
    || tidy(attributeOf(element, 'title') || attributeOf(element, 'placeholder') || attributeOf(element, 'aria-placeholder') || '');
}
