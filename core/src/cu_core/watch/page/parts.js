// Whatever a page, an app or an agent wrote goes in through `textContent`, and so stays text.

/** @param {ParentNode} root @param {string} selector */
export const part = (root, selector) => /** @type {HTMLInputElement} */ (root.querySelector(selector));

/** @param {string} selector */
export function copyOf(selector) {
  const template = /** @type {HTMLTemplateElement} */ (document.querySelector(selector));
  return /** @type {HTMLElement} */ (template.content.firstElementChild?.cloneNode(true));
}

/** Only a change is written, since a screen reader says each one. @param {HTMLElement} element @param {string} text */
export function write(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/** cu's messages are written to follow a colon. @param {string} text */
export const asSentence = text => text.charAt(0).toUpperCase() + text.slice(1) + (text.endsWith('.') ? '' : '.');
