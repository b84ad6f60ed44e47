// What shows that a page has not finished: something moving, a spinner, a blank body.

const SMALL_PAGE = 300;
const MAX_ANIMATION_MS = 1000;
const MAX_SPIN_MS = 2500;
const MAX_STATUS_LENGTH = 40;
const BUSY = '[aria-busy=true], [role=progressbar]:not([aria-valuenow]), progress:not([value])';
const CONTROL = 'button, a, input, select, textarea, [role=button], [role=menuitem], [role=option], [role=tab]';
const NAMED_PICTURE = 'img[alt], [role=img][aria-label], svg[aria-label]';
const MOVES_OR_HIDES = /^(transform|translate|scale|opacity|visibility|display|top|left|right|bottom|margin.*|gridTemplate.*|(max)?(height|width))$/i;

/** @param {Element} element */
function isOnScreen(element) {
  const box = element.getBoundingClientRect();
  return box.width > 0 && box.height > 0 && box.bottom > 0 && box.top < innerHeight && box.right > 0 && box.left < innerWidth
    && element.checkVisibility({ opacityProperty: true, visibilityProperty: true });
}

/** @param {string} text */
const isStatus = text => text.length < MAX_STATUS_LENGTH && /(…|\.\.\.)$/.test(text);

const playing = () => document.getAnimations().filter(each => each.playState === 'running' && each.effect?.target);

/**
 * Whether something that a read would show is on its way in or out. A ripple or a hover's colour is not.
 * @param {number} since
 */
export const isAnimating = since => playing().some(({ effect, startTime }) => {
  const { target } = effect;
  if (Number(startTime ?? since) < since || Number(effect.getComputedTiming().endTime) > MAX_ANIMATION_MS) return false;
  if (Reflect.get(effect, 'pseudoElement') || target.closest(CONTROL) || !target.textContent.trim()) return false;
  return effect.getKeyframes().some(frame => Object.keys(frame).some(name => MOVES_OR_HIDES.test(name)));
});

/** @param {Animation} animation */
function spins({ effect }) {
  const { iterations, duration } = effect.getComputedTiming();
  return iterations === Infinity && Number(duration) <= MAX_SPIN_MS && effect.getKeyframes().some(frame => frame.rotate || /rotate/.test(String(frame.transform)));
}

export const busyMarks = () => [...document.querySelectorAll(BUSY), ...playing().filter(spins).map(each => each.effect.target)].filter(isOnScreen);

/**
 * Whether it reads like "Saving…". A control such as "Save as…" does not, unless it is disabled.
 * @param {Element} element
 */
export function trailsOff(element) {
  if (!element.isConnected || element.childElementCount > 2) return false;
  const picture = element.matches(NAMED_PICTURE) ? element : element.querySelector(NAMED_PICTURE), control = element.closest(CONTROL);
  const says = isStatus(element.textContent.trim()) || isStatus(picture?.getAttribute('alt') ?? picture?.ariaLabel ?? '');
  return says && (!control || control.matches(':disabled')) && isOnScreen(element);
}

/** An app's page before its first render is blank, or says only that it is loading. */
export function isUnrendered() {
  const { body } = document;
  if (!body || body.getElementsByTagName('*').length > SMALL_PAGE) return false;
  // A shell may hold a link for screen readers, which nobody sees.
  const drawn = [body, ...body.querySelectorAll('*')].filter(each => each === body || (isOnScreen(each) && !isClippedAway(each)));
  const text = drawn.flatMap(each => [...each.childNodes]).filter(node => node instanceof Text).map(node => node.data).join('').trim();
  if (text) return isStatus(text);
  return !drawn.some(each => each.shadowRoot || each.localName.includes('-') || each.matches(`${CONTROL}, img, svg, canvas, video, iframe, embed, object`));
}

/** @param {Element} element */
function isClippedAway(element) {
  const { width, height } = element.getBoundingClientRect(), { clip, clipPath } = getComputedStyle(element);
  return Math.min(width, height) <= 1 || /^rect\((0|1)px,? (0|1)px/.test(clip) || clipPath === 'inset(50%)';
}
