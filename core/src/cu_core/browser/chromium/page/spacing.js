// Spaces that mean something, such as a program's indentation, in a line whose other spaces are collapsed.
import { oneLine, tidy } from './dom.js';

// Unicode keeps these two for a program's own use. They stand in until the line is finished.
const [KEPT_SPACE, KEPT_TAB] = ['\ufdd0', '\ufdd1'];

/** A paragraph's texts share one. @type {CSSStyleDeclaration} */
let lastStyle = null;
let collapse = '';

/** @param {string} text */
const keepSpaces = text => oneLine(text).replace(/[ \u00a0]/g, KEPT_SPACE).replaceAll('\t', KEPT_TAB);

/**
 * A text with the spaces and line breaks that its style shows. The style is slow to ask, so most texts do not.
 * @param {string} text @param {CSSStyleDeclaration} style @param {boolean} startsLine
 */
export function asSpaced(text, style, startsLine) {
  if (!/\s\s|[\n\t]/.test(text) || (startsLine && /^\s*\n\s*$/.test(text))) return text;
  if (style !== lastStyle) [lastStyle, collapse] = [style, style.getPropertyValue('white-space-collapse')];
  if (collapse === 'preserve-breaks') return oneLine(text);
  return collapse !== 'collapse' || (text.includes('\u00a0') && style.fontFamily.includes('monospace')) ? keepSpaces(text) : text;
}

/** @param {string} text */
export function finishSpacing(text) {
  const line = tidy(text);
  if (!/[\ufdd0\ufdd1]/.test(line)) return line;
  return line.replace(/ (?=[\ufdd0\ufdd1])/g, '').replaceAll(KEPT_SPACE, ' ').replaceAll(KEPT_TAB, '\t').trimEnd();
}

/**
 * What stands between two texts whose digits would otherwise read as one number: a gap, or a raised or lowered place.
 * @param {AnyNode} before @param {AnyNode} after
 */
export function betweenDigits(before, after) {
  const range = new Range();
  const [end, start] = [before, after].map((node, side) => (range.selectNodeContents(node), [...range.getClientRects()].at(side - 1)));
  if (!end || !start || Math.abs(start.left - end.right) > 2) return ' ';
  const rise = end.bottom - start.bottom;
  return Math.abs(rise) < end.height / 5 ? '' : rise > 0 ? '^' : '_';
}
