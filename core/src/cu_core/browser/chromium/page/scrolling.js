// Scrolls an area directly, or steers the wheel for one that a script moves: see operations/scrolling.py.
import { boxOf, descendantsOf, parentOf, tagOf, wheeled } from './dom.js';
import { SMALLEST_LIST, hasOwnText, reachesScreen } from './extent.js';
import { elementAt } from './indexes.js';
import { topElementAt } from './targets.js';
import { scrolls } from './walker.js';

const PAGE_OVERLAP = 0.9;
const MAX_LANDMARKS = 3000;
const MAX_FRAMES_MOVING = 30;
const FRAME_MS = 100;
const WHEEL_LAPSES_MS = 5000;

const pageScroller = () => document.scrollingElement ?? document.documentElement;

/** The elements around a place, from the inside out. @param {number | Point | null} at */
function elementsAround(at) {
  const around = [];
  const [x, y] = Array.isArray(at) ? at : [innerWidth / 2, innerHeight / 2];
  const start = typeof at === 'number' ? elementAt(at) : at === null && overflows(pageScroller(), 1) ? null : topElementAt(x, y);
  for (let element = start; element; element = parentOf(element)) around.push(element);
  return around;
}

/** @param {AnyElement} area @param {number} across @param {number} down @param {boolean} inPages */
function inPixels(area, across, down, inPages) {
  if (!inPages) return [across, down];
  return [across * Math.min(area.clientWidth, innerWidth) * PAGE_OVERLAP, down * Math.min(area.clientHeight, innerHeight) * PAGE_OVERLAP];
}

/** @param {AnyElement} element @param {number} down */
const overflowOf = (element, down) => getComputedStyle(element)[down ? 'overflowY' : 'overflowX'];
/** @param {AnyElement} area @param {number} down */
const overflows = (area, down) => (down ? area.scrollHeight - area.clientHeight : area.scrollWidth - area.clientWidth) > 1;

/** The largest area on the screen that has more to show, if any has. @param {number} down */
function largestScroller(down) {
  const sizeOf = (/** @type {AnyElement} */ area) => area.clientWidth * area.clientHeight;
  return descendantsOf(document).filter(each => overflows(each, down) && scrolls(overflowOf(each, down)) && reachesScreen(each, innerWidth, innerHeight))
    .sort((one, other) => sizeOf(other) - sizeOf(one)).slice(0, 1);
}

/**
 * Scrolls the nearest area that can move that way, and gives whether one did.
 * @param {number | Point | null} at @param {number} across @param {number} down @param {boolean} inPages
 */
export function scrollFrom(at, across, down, inPages) {
  const areas = [...elementsAround(at).filter(each => scrolls(overflowOf(each, down))), pageScroller()];
  // With no place given, and nothing in the middle that scrolls, the list beside a map is meant and not the map.
  if (at === null && !areas.some(area => overflows(area, down))) areas.push(...largestScroller(down));
  return areas.some(area => {
    const { scrollLeft, scrollTop } = area, [left, top] = inPixels(area, across, down, inPages);
    area.scrollBy({ left, top, behavior: 'instant' });
    return area.scrollLeft !== scrollLeft || area.scrollTop !== scrollTop;
  });
}

/**
 * A scroll by the wheel. Pages scale its turns as they like, so each is measured by how far the texts in the area moved.
 * @typedef {object} Wheeling
 * @property {AnyElement} area
 * @property {number[]} wanted Pixels across and down.
 * @property {boolean} isTrial Whether the browser is kept from scrolling if the page does not take the wheel.
 * @property {number} sent @property {number} moved Both are pixels in the wanted direction.
 * @property {Map<string, number>} landmarks
 * @property {boolean} wasTaken @property {boolean} isLastTurn @property {number} lapses
 */
/** @type {Wheeling} */
let wheeling = null;

/** Where each text that occurs once stands, along the way of the scroll. @param {AnyElement} area @param {number[]} wanted */
function landmarksIn(area, [across, down]) {
  const texts = Map.groupBy(descendantsOf(area).slice(0, MAX_LANDMARKS).filter(hasOwnText), each => each.textContent);
  const boxes = [...texts].filter(([, holders]) => holders.length === 1).map(([text, [holder]]) => ({ text, box: boxOf(holder) }));
  return new Map(boxes.filter(({ box }) => box.height).map(({ text, box }) => [text, down ? box.top * Math.sign(down) : box.left * Math.sign(across)]));
}

/** @param {WheelEvent} event */
function onWheelAtTop(event) {
  if (performance.now() > wheeling.lapses) return endWheel();
  wheeling.wasTaken ||= event.defaultPrevented;
  if (wheeling.isTrial) event.preventDefault();
}

/**
 * Gives the point at which to turn the wheel. Unless it is the last resort, that is null unless a box that clips
 * its content stands inside something that the browser would scroll.
 * @param {number | Point | null} at @param {number} across @param {number} down @param {boolean} inPages @param {boolean} isLastResort
 */
export function beginWheel(at, across, down, inPages, isLastResort) {
  const around = elementsAround(at).filter(each => !/^(body|html)$/.test(tagOf(each)) && each.clientHeight >= SMALLEST_LIST);
  const nativeAt = around.findIndex(each => scrolls(overflowOf(each, down)) && overflows(each, down));
  const clipping = around.slice(0, nativeAt < 0 ? undefined : nativeAt).filter(each => overflowOf(each, down) !== 'visible');
  const list = clipping.find(each => wheeled.has(each)) ?? clipping[0];
  if (!isLastResort && !(list && (nativeAt >= 0 || overflows(pageScroller(), down)))) return null;
  const area = list ?? pageScroller(), wanted = inPixels(area, across, down, inPages);
  const aimed = typeof at === 'number' ? list ?? elementAt(at) : null;
  if (list && list === aimed && (boxOf(list).bottom <= 0 || boxOf(list).top >= innerHeight)) {
    if (!wheeled.has(list)) return null;
    list.scrollIntoView({ block: 'nearest', behavior: 'instant' });
  }
  const landmarks = list && !(across && down) ? landmarksIn(list, wanted) : new Map();
  wheeling = { area, wanted, landmarks, isTrial: !isLastResort, sent: 0, moved: 0, wasTaken: false, isLastTurn: false, lapses: 0 };
  if (Array.isArray(at)) return at;
  const box = aimed ? boxOf(aimed) : new DOMRect(0, 0, innerWidth, innerHeight);
  return [(Math.max(box.left, 0) + Math.min(box.right, innerWidth)) / 2, (Math.max(box.top, 0) + Math.min(box.bottom, innerHeight)) / 2];
}

const nextFrame = () => new Promise(done => (requestAnimationFrame(done), setTimeout(done, FRAME_MS)));

/** How far the last turn moved the area, once it is at rest. Null if none of its texts are left to tell by. */
async function distanceMoved() {
  const { area, wanted, landmarks: before } = wheeling;
  let places = '';
  await nextFrame();
  for (let frame = 0; frame < MAX_FRAMES_MOVING; frame++) {
    await nextFrame();
    wheeling.landmarks = landmarksIn(area, wanted);
    if (places === (places = String([...wheeling.landmarks]))) break;
  }
  const shifts = [...wheeling.landmarks].filter(([text]) => before.has(text)).map(([text, place]) => before.get(text) - place);
  const moved = shifts.filter(shift => Math.abs(shift) >= 1).sort((one, other) => one - other); // A header stays where it is.
  return moved.length ? moved[moved.length >> 1] : shifts.length * 2 >= before.size ? 0 : null;
}

/** The next turn of the wheel, or null when the scroll is over. */
export async function nextTurn() {
  const { area, wanted, sent } = wheeling, total = Math.hypot(...wanted);
  const screen = wanted[1] ? Math.min(area.clientHeight, innerHeight) : Math.min(area.clientWidth, innerWidth);
  let turn = Math.min(total, screen / 4);
  wheeling.lapses = performance.now() + WHEEL_LAPSES_MS;
  if (!sent) {
    addEventListener('wheel', onWheelAtTop, { passive: false });
    await nextFrame().then(nextFrame); // Chrome scrolls without asking the page until it has heard of the listener.
    if (wheeling.landmarks.size < 2) [turn, wheeling.isLastTurn] = [total, true];
  } else {
    const step = await distanceMoved(), isFirst = !wheeling.moved;
    wheeling.wasTaken ||= step !== 0;
    wheeling.moved += step ?? 0;
    const left = total - wheeling.moved;
    if (wheeling.isLastTurn || step === null || (step <= 0 && !isFirst) || left < Math.min(total, screen) / 10) return null;
    if (step > 0) turn = Math.min(left, screen / 2) * (sent / wheeling.moved);
    else if (wheeling.isTrial && !wheeling.wasTaken) return null;
    else [turn, wheeling.isLastTurn] = [total - sent, true]; // A slide show may wait for a larger turn.
  }
  wheeling.sent += turn;
  return turn > 0 ? wanted.map(pixels => (pixels / total) * turn) : null;
}

/** Gives whether the page took the wheel. */
export function endWheel() {
  removeEventListener('wheel', onWheelAtTop);
  return wheeling.wasTaken;
}
