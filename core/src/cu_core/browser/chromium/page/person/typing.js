// Runs in cu's own world while a person has the tab. The fields that they type in become secret: see names.js.

const NOT_TYPED = /^(checkbox|radio|button|submit|reset|hidden|image|range|color|file)$/;
const SHORTEST_KNOWN = 4;
const ROW_LEVELS = 3;
const EVENTS = ['keydown', 'paste', 'input'];
/** @typedef {HTMLInputElement | HTMLTextAreaElement} TextField */
/** @type {Set<TextField>} */
const touched = new Set();
/** @type {WeakSet<Element>} */
const kept = new WeakSet();
/** A page may draw a field afresh, with the same text in it. @type {Set<string>} */
const values = new Set();

/** @param {unknown} node @returns {node is TextField} */
const takesTyping = node => node instanceof HTMLTextAreaElement || (node instanceof HTMLInputElement && !NOT_TYPED.test(node.type));

/** A code's row of boxes is filled by the page, from what is typed or pasted into one. @param {TextField} field */
function boxesBeside(field) {
  let row = /** @type {Element} */ (field);
  for (let level = 0; level < ROW_LEVELS && row.parentElement; level++) row = row.parentElement;
  return field.value.length > 1 ? [] : [...row.querySelectorAll('input')].filter(box => takesTyping(box) && box.value.length === 1);
}

/** @param {Event} event */
function noteTyping(event) {
  const [field] = event.composedPath();
  if (!event.isTrusted || !takesTyping(field)) return;
  if (event instanceof KeyboardEvent && (event.key.length > 1 || event.ctrlKey || event.metaKey)) return;
  touched.add(field);
  kept.add(field);
  // Otherwise Chrome fills it in again when the agent goes back to this page.
  if (event.type === 'input' && field.type !== 'password') field.setAttribute('autocomplete', 'off');
}

function coverTyping() {
  for (const field of new Set([...touched].flatMap(each => [each, ...boxesBeside(each)]))) {
    kept.add(field);
    if (field.value.length >= SHORTEST_KNOWN) values.add(field.value);
    field.style.setProperty('-webkit-text-security', 'disc', 'important'); // For screenshots.
  }
  touched.clear();
}
addEventListener('pagehide', coverTyping, true);

export const person = {
  arrive() {
    for (const type of EVENTS) addEventListener(type, noteTyping, true);
  },
  leave() {
    for (const type of EVENTS) removeEventListener(type, noteTyping, true);
    coverTyping();
  },
  /** @param {Element} field */
  hasTypedIn: field => kept.has(field) || (takesTyping(field) && values.has(field.value)),
};
