// Turns a person's pointer, keys and paste into the gestures of ui/gestures.py. Nothing is kept here.
import { part } from './parts.js';

const BUTTONS = ['left', 'middle', 'right'];
const MAX_TEXT = 10000;
const MAX_WHEEL = 10000;
const LINE_PIXELS = 40;
const GATHER_MS = 50;
const TAP_PIXELS = 8;
const NAMED_KEY = /^(Enter|Tab|Escape|Backspace|Delete|Insert|Home|End|Page(Up|Down)|Arrow\w+|F\d+)$/;

/** @typedef {(gesture: object) => unknown} Perform */

/** @param {number} value @param {number} least @param {number} most */
const within = (value, least, most) => Math.min(most, Math.max(least, value));

/** @param {MouseEvent | KeyboardEvent} event */
const modifiersOf = event => Object.entries({ ctrl: event.ctrlKey, alt: event.altKey, shift: event.shiftKey, super: event.metaKey })
  .filter(([, isHeld]) => isHeld).map(([name]) => name);

/** @param {HTMLElement} card @param {Perform} perform @param {() => boolean} isMine */
export function forwardInput(card, perform, isMine) {
  const keys = part(card, '.keys');
  forwardPointer(card, perform, isMine);
  forwardKeys(keys, perform, () => part(card, '.control').focus());
  part(card, '.keyboard').onclick = () => keys.focus({ preventScroll: true });
}

/** @param {HTMLElement} card @param {Perform} perform @param {() => boolean} isMine */
function forwardPointer(card, perform, isMine) {
  const picture = part(card, '.picture');
  /** @param {{clientX: number, clientY: number}} event */
  const place = ({ clientX, clientY }) => {
    const box = picture.getBoundingClientRect();
    return { x: within((clientX - box.left) / box.width, 0, 1), y: within((clientY - box.top) / box.height, 0, 1) };
  };
  /** @param {string} step @param {MouseEvent} event */
  const mouse = (step, event) => perform({
    type: 'mouse', step, ...place(event), button: BUTTONS[event.button] ?? 'left', count: within(event.detail, 1, 3), modifiers: modifiersOf(event),
  });

  // A tap arrives as these mouse events too. Only they count clicks.
  picture.addEventListener('mousedown', event => {
    if (!isMine()) return;
    event.preventDefault();
    part(card, '.keys').focus({ preventScroll: true });
    mouse('down', event);
    addEventListener('mouseup', release => mouse('up', release), { once: true });
  });
  picture.addEventListener('mousemove', event => mouse('move', event));
  picture.addEventListener('contextmenu', event => isMine() && event.preventDefault());

  // An app takes a while over each turn of the wheel, so they are gathered.
  let across = 0, down = 0, timer = 0;
  /** @param {{clientX: number, clientY: number}} at @param {number} x @param {number} y */
  const scroll = (at, x, y) => {
    across += x;
    down += y;
    timer ||= setTimeout(() => {
      perform({ type: 'wheel', ...place(at), across: within(across, -MAX_WHEEL, MAX_WHEEL), down: within(down, -MAX_WHEEL, MAX_WHEEL) });
      across = down = timer = 0;
    }, GATHER_MS);
  };
  picture.addEventListener('wheel', event => {
    if (!isMine()) return;
    event.preventDefault();
    const unit = event.deltaMode ? LINE_PIXELS : 1;
    scroll(event, event.deltaX * unit, event.deltaY * unit);
  }, { passive: false });

  /** @type {Touch | undefined} */
  let finger;
  picture.addEventListener('touchstart', event => (finger = event.touches[0]), { passive: true });
  picture.addEventListener('touchmove', event => {
    // At actual size, a finger moves the picture instead.
    if (!(isMine() && finger) || event.touches.length > 1 || card.classList.contains('zoomed')) return;
    event.preventDefault();
    const [now] = event.touches, x = finger.clientX - now.clientX, y = finger.clientY - now.clientY;
    if (Math.hypot(x, y) < TAP_PIXELS) return;
    const scale = Reflect.get(picture, 'naturalWidth') / picture.clientWidth;
    scroll(finger = now, x * scale, y * scale);
  }, { passive: false });
}

/** @param {HTMLInputElement} keys @param {Perform} perform @param {() => void} leave */
function forwardKeys(keys, perform, leave) {
  /** @param {string} text */
  const type = text => {
    const characters = [...text.toWellFormed()];
    for (let at = 0; at < characters.length; at += MAX_TEXT) perform({ type: 'text', text: characters.slice(at, at + MAX_TEXT).join('') });
  };
  keys.addEventListener('keydown', event => {
    const { key, ctrlKey, metaKey, shiftKey } = event;
    if (key === 'Escape' && shiftKey) return event.preventDefault(), leave();
    const isPaste = ((ctrlKey || metaKey) && /^v$/i.test(key)) || (shiftKey && key === 'Insert');
    // AltGr, and Option on a Mac, make characters. Those arrive as text, as an input method's do.
    const makesText = event.getModifierState('AltGraph') || (event.altKey && key.length === 1 && !/[a-z\d]/i.test(key));
    if (event.isComposing || isPaste || makesText || !(key.length === 1 || NAMED_KEY.test(key))) return;
    event.preventDefault();
    const isCharacter = key.length === 1 && !(ctrlKey || metaKey || event.altKey); // Shift has had its effect already.
    perform({ type: 'key', key: key.length === 1 && !isCharacter ? key.toLowerCase() : key, modifiers: isCharacter ? [] : modifiersOf(event) });
  });
  keys.addEventListener('paste', event => {
    event.preventDefault();
    type(event.clipboardData?.getData('text/plain') ?? '');
  });
  const sendTyped = () => {
    type(keys.value);
    keys.value = '';
  };
  keys.addEventListener('input', event => /** @type {InputEvent} */ (event).isComposing || sendTyped());
  keys.addEventListener('compositionend', sendTyped);
}
