// Where to point, and what to scroll. Points are in this document's own viewport.
import { aimFor, isLooselyOn, pointIn, revealPosition } from './aims.js';
import { isDisabled } from './controls.js';
import { attributeOf, boxOf, descendantsOf, focusedElement, frameElements, frameIds, isVisible, isWithin, matches, parentOf, rootOf, tagOf, tidy } from './dom.js';
import { Covered, Refusal } from './errors.js';
import { elementAt, indexOf, nodeAt } from './indexes.js';
import { CONTROLS, TAG_ROLES, isListenedTo, roleOf, withoutSecrets } from './names.js';
import { refreshStyles } from './styles.js';
import { NESTED_CONTROLS } from './walker.js';
import { dropDownOf, editorOf, isControl, outwards, widgetOver } from './widgets.js';

const ANIMATION_MS = 1000;
const COVER_MS = 1000;
const POLL_MS = 40;
const EDITOR_DELAY_MS = 120;
const MAX_CARD_DEPTH = 2;
const MAX_CARD_HEIGHT = 160; // Anything taller may be a column, in which the place of the drop matters.
const PAST_MIDDLE = 0.15;
const SPOTS = [[0.5, 0.5], [0.2, 0.5], [0.8, 0.5], [0.5, 0.2], [0.5, 0.8], [0.05, 0.1], [0.95, 0.9]];

/** @param {number} x @param {number} y */
export function topElementAt(x, y) {
  let element = document.elementFromPoint(x, y);
  for (let inner; element && (inner = rootOf(element)?.elementFromPoint(x, y)) && inner !== element; ) element = inner;
  return element;
}

/** @param {HTMLAreaElement} area */
function areaBox(area) {
  const image = /** @type {Document | ShadowRoot} */ (area.getRootNode()).querySelector(`img[usemap="#${CSS.escape(area.closest('map').name)}"]`);
  const box = boxOf(image), numbers = area.coords.split(',').map(Number);
  const [xs, ys] = [0, 1].map(side => (/^circ/i.test(area.shape) ? [numbers[side] - 1, numbers[side] + 1] : numbers.filter((_, at) => at % 2 === side)));
  const left = Math.min(...xs), top = Math.min(...ys);
  return new DOMRect(box.left + left, box.top + top, Math.max(...xs) - left, Math.max(...ys) - top);
}

/** @param {Node} node */
function boxesOf(node) {
  if (node instanceof HTMLAreaElement) return [areaBox(node)];
  /** @type {Iterable<DOMRect>} */
  const own = node instanceof Element ? Element.prototype.getClientRects.call(node) : [];
  const range = document.createRange();
  range.selectNodeContents(node);
  const isLine = node instanceof Element && (!CONTROLS.has(roleOf(node, tagOf(node))) || wrapsOneControl(node));
  // For a line of text, its words are tried first: its block may be mostly empty, or hold a control in its middle.
  const boxes = isLine ? [...range.getClientRects(), ...own] : [...own, ...range.getClientRects()];
  const strokes = node instanceof Element && node instanceof SVGElement ? [node, ...node.querySelectorAll('path, line, polyline')].slice(0, 4).flatMap(strokeBoxes) : [];
  return [...boxes.filter(box => box.width > 0 && box.height > 0).slice(0, 50), ...strokes];
}

/** Places along a drawn line, such as a diagram's edge, whose box is flat or mostly empty. @param {Element} shape */
function strokeBoxes(shape) {
  if (!(shape instanceof SVGGeometryElement && shape.checkVisibility() && shape.getTotalLength())) return [];
  return [0.5, 0.3, 0.7].map(part => DOMPoint.fromPoint(shape.getPointAtLength(shape.getTotalLength() * part)).matrixTransform(shape.getScreenCTM()))
    .map(({ x, y }) => new DOMRect(x - 0.5, y - 0.5, 1, 1));
}

/**
 * Whether a click on `hit` works the target. One on a control inside the target would work that control instead.
 * @param {AnyElement} hit @param {AnyElement} target
 */
function landsOn(hit, target) {
  let passedControl = false;
  for (let at = hit; at; at = parentOf(at)) {
    if (at === target) return !passedControl || wrapsOneControl(target);
    if (at instanceof HTMLLabelElement && at.control === target) return !passedControl;
    // A card's link may lie under another to the same place.
    if (at instanceof HTMLAnchorElement && target instanceof HTMLAnchorElement && /^http[^#]*$/.test(at.href) && at.href === target.href) return !passedControl;
    passedControl ||= isControl(at);
  }
  return false;
}

/** @param {AnyElement} hit @param {AnyElement} target */
export const reaches = (hit, target) => landsOn(hit, editorOf(target) ?? target) || widgetOver(hit, target) !== undefined
  || Boolean(aimFor(target)?.isLoose && isLooselyOn(hit, target));

/**
 * Whether the element and its only control look like one thing, as a tab and the link inside it do.
 * @param {AnyElement} element
 */
export function wrapsOneControl(element) {
  const inner = (rootOf(element) ?? element).querySelectorAll(NESTED_CONTROLS);
  if (inner.length !== 1) return false;
  const [only] = inner, text = tidy(only.textContent), outer = boxOf(element), box = boxOf(only);
  if (rootOf(element) ? only.querySelector('slot') || !matches(only, 'a, button, [role=button], [role=link]') : text && text === tidy(element.textContent)) return true;
  return (Boolean(rootOf(element)) || !tidy(element.textContent)) && box.width * box.height * 2 >= outer.width * outer.height;
}

/** @param {AnyNode} node @param {AnyElement} target @returns {{point?: Point, cover?: AnyElement}} */
export function findPoint(node, target) {
  const aim = aimFor(target), point = aim && pointIn(target, aim.position), hit = point && topElementAt(...point);
  if (aim?.isLoose) return hit && isLooselyOn(hit, target) ? { point } : { cover: hit };
  if (hit && landsOn(hit, target)) return { point };
  const found = findClearPoint(node, target);
  if (found.point || !hit || !isLooselyOn(hit, target)) return found;
  aim.isLoose = true;
  return { point };
}

/** The switch that a page draws beside a check box of no size, and which no label holds. @param {AnyElement} target @returns {AnyElement} */
function drawingOf(target) {
  const beside = target instanceof HTMLInputElement && !target.closest('label') && target.nextElementSibling;
  return beside && !(beside instanceof HTMLLabelElement) && !beside.textContent.trim() && isVisible(beside) && widgetOver(beside, target) ? beside : null;
}

/** @param {AnyNode} node @param {AnyElement} target @returns {{point?: Point, cover?: AnyElement}} */
function findClearPoint(node, target) {
  const editor = editorOf(target);
  /** @type {Point} */
  let onOwnPart;
  let cover = null;
  const own = editor ? [boxOf(editor)] : boxesOf(node), drawing = !own.length && drawingOf(target), isTicked = !drawing && /^(checkbox|radio|file)$/.test(target.type);
  if (drawing) own.push(boxOf(drawing));
  for (const box of editor ? own : [...own, ...Array.from(target.labels ?? [], boxesOf).flat()]) {
    if (onOwnPart && !isTicked && !own.includes(box)) break; // A label gives a select the focus, but does not open it.
    const left = Math.max(box.left, 0), right = Math.min(box.right, innerWidth);
    const top = Math.max(box.top, 0), bottom = Math.min(box.bottom, innerHeight);
    if (left >= right || top >= bottom) continue;
    for (const [across, down] of SPOTS) {
      const x = left + (right - left) * across, y = top + (bottom - top) * down, hit = topElementAt(x, y);
      if (hit && landsOn(hit, editor ?? target)) return { point: [x, y] };
      if (hit && !onOwnPart && widgetOver(hit, target)) onOwnPart = [x, y];
      cover ??= hit;
    }
  }
  return onOwnPart ? { point: onOwnPart } : { cover };
}

/** @param {AnyElement} cover */
export function describeCover(cover) {
  const shown = tidy(withoutSecrets(cover, 'innerText')).slice(0, 80), id = attributeOf(cover, 'id');
  return `<${tagOf(cover)}${id ? ` id=${JSON.stringify(id.slice(0, 40))}` : ''}>${shown ? ` ${JSON.stringify(shown)}` : ''}`;
}

/** @param {number} ms */
export const pause = ms => new Promise(done => setTimeout(done, ms));

/**
 * Waits for animations that move the target. A menu that is still sliding in would have left the point before the click.
 * @param {AnyElement} target
 */
function stillness(target) {
  /** @param {Keyframe} frame */
  const moves = frame => Object.keys(frame).some(name => /^(transform|translate|scale|top|left|right|bottom|margin.*|(max)?(height|width))$/i.test(name));
  const moving = document.getAnimations().filter(({ effect, playState }) => playState === 'running'
    && Number(effect.getComputedTiming().endTime) < Infinity && isWithin(target, effect.target) && effect.getKeyframes().some(moves));
  if (!moving.length) return null;
  return Promise.race([Promise.allSettled(moving.map(each => each.finished)), pause(ANIMATION_MS)]);
}

/** @param {AnyElement} target @param {ScrollLogicalPosition} block */
function reveal(target, block) {
  const drawn = target instanceof HTMLAreaElement ? target.closest('map') : editorOf(target) ?? (isVisible(target) ? target : target.labels?.[0] ?? target);
  Element.prototype.scrollIntoView.call(drawn, { block, inline: 'center', behavior: 'instant' });
  if (aimFor(target)) revealPosition(target, aimFor(target).position);
}
/** @param {number} index */
export const revealAt = index => reveal(elementAt(index), 'center');

/**
 * Looks for a point again for a moment, since a cover may be about to go or the target to move out from under it.
 * @param {AnyNode} node @param {AnyElement} target
 */
async function pointOnceClear(node, target) {
  let found = findPoint(node, target);
  if (matchMedia('(scripting: none)').matches) return found; // Nothing would change, and no timer would fire.
  for (const end = performance.now() + COVER_MS; performance.now() < end && node.isConnected; ) {
    const before = found.point;
    await pause(POLL_MS);
    found = findPoint(node, target);
    if (before && String(before) === String(found.point)) break;
  }
  return found;
}

/**
 * Rich text editors note the selection up to 100 ms late, and their toolbars act on what they noted.
 * @param {AnyElement} target
 */
function isLeavingSelection(target) {
  const editor = focusedElement();
  return editor?.isContentEditable && !getSelection().isCollapsed && !isWithin(target, editor);
}

// Where the mouse was when an element appeared under it. Null once the mouse has moved.
/** @type {Point} */
let resting = null;
addEventListener('mouseover', event => (resting = [event.clientX, event.clientY]), true);
addEventListener('mousemove', () => (resting = null), true);

/**
 * Where the mouse must stop on its way, in the rare case that jumping and pressing at once would go wrong.
 * @param {AnyElement} target @param {Point} point
 */
function stopover(target, point) {
  // Hovering may swap a picture that CSS `content` draws, and the new one has no size until it has loaded.
  if (getComputedStyle(target).content.startsWith('url(')) return point;
  // A list that opens under the mouse may select that item at the first movement, wherever that goes.
  const under = resting && topElementAt(...resting), list = parentOf(target)?.closest('ul, ol, [role=listbox], [role=menu]');
  return under && list && isWithin(under, list) && !isWithin(under, target) && !frameIds.has(under) ? resting : null;
}

/**
 * Gives the point, whether the page had to scroll, and any stopover.
 * @param {number} index @param {boolean} mustBeEnabled @param {boolean} mayScroll
 */
export async function pointOf(index, mustBeEnabled, mayScroll) {
  await stillness(elementAt(index));
  if (isLeavingSelection(elementAt(index))) await pause(EDITOR_DELAY_MS);
  const element = elementAt(index), node = dropDownOf(element) ?? nodeAt(index), target = dropDownOf(element) ?? element;
  if (mustBeEnabled && isDisabled(element)) throw new Refusal(`element ${index} is disabled`);
  let found = findPoint(node, target), scrolled = false;
  // A sticky header or footer may cover one place and not another.
  for (const block of mayScroll ? /** @type {const} */ (['center', 'end', 'start']) : []) {
    if (found.point) break;
    reveal(target, block);
    scrolled = true;
    found = findPoint(node, target);
  }
  if (!found.point && mayScroll) found = await pointOnceClear(node, target);
  nodeAt(index); // Throws if the node left the page during the waits.
  if (found.point) return [...found.point, scrolled, stopover(target, found.point)];
  throw found.cover ? new Covered(`element ${index} is covered by ${describeCover(found.cover)}`) : new Refusal(`element ${index} is not visible`);
}

/**
 * How far to move a drop point. A sortable list moves an item past its sibling only once the mouse has crossed that sibling's middle.
 * @param {number} start @param {number} end @param {number} x @param {number} y
 */
export function dropShift(start, end, x, y) {
  let [item, sibling] = [start, end].map(elementAt);
  // An index may name a card's first line.
  for (let depth = 0; depth < MAX_CARD_DEPTH && item && sibling && parentOf(item) !== parentOf(sibling); depth++) [item, sibling] = [parentOf(item), parentOf(sibling)];
  if (!item || !sibling || item === sibling || parentOf(item) !== parentOf(sibling)) return [0, 0];
  const from = boxOf(item), to = boxOf(sibling);
  /** @param {'x' | 'y'} side @param {'width' | 'height'} size */
  const past = (side, size) => to[side] + to[size] * (0.5 + PAST_MIDDLE * Math.sign(Math.round(to[side] - from[side])));
  const [pastX, pastY] = [past('x', 'width'), past('y', 'height')];
  return landsOn(topElementAt(pastX, pastY), sibling) && (sibling === elementAt(end) || to.height < MAX_CARD_HEIGHT) ? [pastX - x, pastY - y] : [0, 0];
}

/**
 * The matrix that takes a point of a frame to this document's viewport, as in CSS: a, b, c, d, e, f.
 * @param {string} id
 */
export function frameMatrix(id) {
  const element = frameElements.get(id), style = element?.isConnected && getComputedStyle(element), box = style && boxOf(element);
  if (!style || style.visibility !== 'visible' || !box.width) return [1, 0, 0, 1, 0, 0];
  const turned = new DOMMatrix(), { offsetWidth, offsetHeight } = element;
  for (const { rotate, transform } of outwards(element).map(each => getComputedStyle(each))) {
    turned.preMultiplySelf(new DOMMatrix(`rotate(${/^\S+deg$/.test(rotate) ? rotate : '0deg'}) ${transform === 'none' ? '' : transform}`));
  }
  // Its box gives the scale, whatever property that comes from, and its middle stays the middle.
  const across = box.width / (Math.abs(turned.a) * offsetWidth + Math.abs(turned.c) * offsetHeight) || 1;
  const down = box.height / (Math.abs(turned.b) * offsetWidth + Math.abs(turned.d) * offsetHeight) || 1;
  const { a, b, c, d, e, f } = new DOMMatrix([turned.a * across, turned.b * down, turned.c * across, turned.d * down, box.x + box.width / 2, box.y + box.height / 2])
    .translate(element.clientLeft + parseFloat(style.paddingLeft) - offsetWidth / 2, element.clientTop + parseFloat(style.paddingTop) - offsetHeight / 2);
  return [a, b, c, d, e, f];
}

/**
 * What lies at a point: the frame, if it is one, and words for it.
 * @param {number} x @param {number} y
 */
export function whatIsAt(x, y) {
  const hit = topElementAt(x, y);
  if (!hit) return [null, null];
  const frame = frameIds.get(hit) ?? null;
  if (!frame && TAG_ROLES.get(tagOf(hit)) === 'iframe') throw new Refusal('a frame has just appeared at that point. Read the page again.');
  return [frame, describeCover(hit)];
}

/**
 * The selector is a double negative because, in quirks mode, a bare :hover matches only links.
 * @param {number} x @param {number} y
 */
export function isUnderMouse(x, y) {
  const hit = topElementAt(x, y);
  return hit !== null && matches(hit, ':not(:not(:hover))');
}

/** @param {number} index */
export const frameAt = index => frameIds.get(elementAt(index)) ?? null;

/** @param {number} index */
export function boxAt(index) {
  const { x, y, width, height } = boxOf(elementAt(index));
  if (!width || !height) throw new Refusal(`element ${index} is not visible`);
  return [x, y, width, height];
}

const NEAR_PIXELS = 32;
const CLEARLY_NEARER = 8;
/**
 * Finds the control that a point from a screenshot was meant for. Gives its index, or the reason for doubt, or
 * an empty object if the point should be used as it is.
 * @param {number} x @param {number} y
 */
export function controlNear(x, y) {
  const hit = topElementAt(x, y);
  refreshStyles();
  for (let at = hit; at; at = parentOf(at)) if (isControl(at)) return { index: indexOf(at), isUnder: true };
  if (!hit || matches(hit, 'canvas, img, video, label, label *, svg, svg *')) return {};
  const near = descendantsOf(document).filter(element => isControl(element) && isVisible(element)).map(element => {
    const box = boxOf(element);
    return { element, distance: Math.hypot(Math.max(box.left - x, 0, x - box.right), Math.max(box.top - y, 0, y - box.bottom)) };
  }).filter(each => each.distance <= NEAR_PIXELS).sort((one, other) => one.distance - other.distance);
  const style = getComputedStyle(hit);
  const isSeeThrough = style.opacity === '0' || (style.backgroundColor === 'rgba(0, 0, 0, 0)' && style.backgroundImage === 'none' && !hit.textContent.trim());
  if (near[0]?.distance === 0 && isSeeThrough && !isWithin(near[0].element, hit)) return { cover: describeCover(hit) };
  if (style.cursor === 'pointer' || isListenedTo(hit)) return {};
  const [first, second] = near.filter(({ element }) => findPoint(element, element).point);
  if (second && second.distance - first.distance < CLEARLY_NEARER) return { isAmbiguous: true };
  return first ? { index: indexOf(first.element) } : {};
}
