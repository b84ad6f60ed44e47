// Playwright's options for `pdf`, in Chrome's terms.
import { Number, Object, String, TypeError } from '../../builtins.js';
import { only } from '../../cua.js';

/** @type {Record<string, number>} */
const PER_INCH = { px: 96, in: 1, cm: 2.54, mm: 25.4 };
/** @type {Record<string, number[]>} */
const PAPERS = {
  letter: [8.5, 11], legal: [8.5, 14], tabloid: [11, 17], ledger: [17, 11],
  a0: [33.1, 46.8], a1: [23.4, 33.1], a2: [16.54, 23.4], a3: [11.7, 16.54], a4: [8.27, 11.7], a5: [5.83, 8.27], a6: [4.13, 5.83],
};

/** @param {string | number | undefined} length */
function inchesOf(length) {
  if (length === undefined) return undefined;
  const [, amount, unit = 'px'] = /^([\d.]+)\s*(px|in|cm|mm)?$/.exec(String(length)) ?? [];
  if (!amount) throw new TypeError(`${length} is not a length in px, in, cm or mm`);
  return Number(amount) / PER_INCH[unit];
}

/** @param {Record<string, any>} [options] */
export function printOptions(options) {
  const { format, width, height, margin, landscape, printBackground, scale, pageRanges, preferCSSPageSize }
    = only(options, 'path', 'format', 'width', 'height', 'margin', 'landscape', 'printBackground', 'scale', 'pageRanges', 'preferCSSPageSize') ?? {};
  const [paperWidth, paperHeight] = format === undefined ? [width, height].map(inchesOf) : PAPERS[String(format).toLowerCase()] ?? [];
  if (format !== undefined && !paperWidth) throw new TypeError(`the formats are: ${Object.keys(PAPERS).join(', ')}`);
  const { top, right, bottom, left } = only(margin, 'top', 'right', 'bottom', 'left') ?? {};
  const [marginTop, marginRight, marginBottom, marginLeft] = [top, right, bottom, left].map(inchesOf);
  return { paperWidth, paperHeight, marginTop, marginRight, marginBottom, marginLeft, landscape, printBackground, scale, pageRanges, preferCSSPageSize };
}
