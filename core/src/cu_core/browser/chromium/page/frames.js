// The elements that hold frames: what they name, and keeping them out of a screenshot.
import { boxOf, frameElements, isVisible } from './dom.js';
import { Refusal } from './errors.js';

const HIDDEN_MS = 30000; // In case cu never shows them again.
const PAINT_MS = 500;
const PAINT_FRAMES = 4;
const NOTICEABLE_PIXELS = 20;
// Opacity changes neither the layout nor the focus. A transition would put the change off. They are undone in this order.
const HIDING = new Map([['opacity', '0'], ['transition-duration', '0s'], ['transition-delay', '0s']]);

/** @param {string} id @param {string} url */
export function namesAddress(id, url) {
  const element = frameElements.get(id);
  const named = element instanceof HTMLObjectElement ? element.data : /** @type {HTMLIFrameElement | undefined} */ (element)?.src;
  return named?.split('#')[0] === url.split('#')[0];
}

/** The page's own values of those properties, for each hidden element. @type {Map<HTMLElement, Map<string, [string, string]>>} */
const hiddenFrames = new Map();
let hidingTimer = 0;
// A page that moves a frame may write its whole style again. An observer runs before the next paint.
const restyled = new MutationObserver(() => hiddenFrames.forEach((_, element) => hideFrame(element)));

/** @param {HTMLElement} element */
function hideFrame(element) {
  const own = hiddenFrames.get(element) ?? new Map(), { style } = element;
  hiddenFrames.set(element, own);
  for (const [name, value] of HIDING) {
    /** @type {[string, string]} */
    const now = [style.getPropertyValue(name), style.getPropertyPriority(name)];
    if (own.has(name) && now[0] === value && now[1]) continue;
    own.set(name, now);
    style.setProperty(name, value, 'important');
  }
  restyled.observe(element, { attributeFilter: ['style'] });
}

/**
 * Gives the ids of those whose absence someone would notice, or null if one of them is not known here.
 * @param {string[]} ids
 */
export function hideFrames(ids) {
  clearTimeout(hidingTimer);
  hidingTimer = setTimeout(showFrames, HIDDEN_MS);
  if (!ids.every(id => frameElements.has(id))) return null;
  return ids.filter(id => {
    const element = /** @type {HTMLElement} */ (frameElements.get(id)), { width, height } = boxOf(element);
    const isNoticeable = Math.min(width, height) >= NOTICEABLE_PIXELS && element.checkVisibility({ opacityProperty: true, visibilityProperty: true });
    hideFrame(element);
    // An important `::slotted` rule beats even an inline one.
    if (Number(getComputedStyle(element).opacity)) throw new Refusal('the page keeps a frame that is not approved from being hidden, so no picture was taken');
    return isNoticeable;
  });
}

/** A view transition paints an earlier picture of the page, frames and all. Gives whether there was one. */
export function endViewTransitions() {
  const { activeViewTransition } = /** @type {{activeViewTransition?: ViewTransition}} */ (document);
  // Older browsers lack that property, and an element can have a transition of its own.
  const running = document.getAnimations().filter(({ effect }) => effect instanceof KeyframeEffect && effect.pseudoElement?.startsWith('::view-transition'));
  activeViewTransition?.skipTransition();
  for (const animation of running) animation.cancel();
  return Boolean(activeViewTransition || running.length);
}

export function showFrames() {
  restyled.disconnect();
  clearTimeout(hidingTimer);
  for (const [element, own] of hiddenFrames) {
    for (const [name, [value, priority]] of own) {
      element.style.setProperty(name, value, priority);
      if (name === 'opacity') getComputedStyle(element).getPropertyValue(name); // Applied now, so that it does not fade in.
    }
    if (element.getAttribute('style') === '') element.removeAttribute('style');
  }
  hiddenFrames.clear();
}

/** Whether the document has been painted as it now is. One that is off the screen or busy is not. */
export const isPainted = () => new Promise(done => {
  let left = PAINT_FRAMES;
  const count = () => (left-- ? requestAnimationFrame(count) : done(true));
  count();
  setTimeout(done, PAINT_MS, false);
});

export const shownFrames = () => [...frameElements].filter(([, element]) => element.isConnected && isVisible(element)).map(([id]) => id);
