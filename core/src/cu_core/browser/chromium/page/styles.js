// Generated text and pointer cursors. Computing each element's style is slow, so on a large page the
// style sheets' selectors first narrow down which elements could have either.
import { listening, matches, parentOf } from './dom.js';

const DIRECT_LOOKUPS = 600;
const MARKED_CLICKABLE = '[onclick], [onmousedown], [draggable=true], [tabindex="0"]';
/** The cursors that say that something can be clicked or dragged. */
const INVITING = /^(?:pointer|grab|move|all-scroll)$/;
const PSEUDO = /::?(?:before|after)\b/g;

/**
 * A sheet's selectors, by what their rules set. `partial` means that some rules could not be understood.
 * @typedef {{content: string[], cursor: string[], hover: string[], partial: boolean, count?: number}} Selectors
 * @typedef {'content' | 'cursor' | 'hover'} SelectorKind
 */
/** @type {WeakMap<CSSStyleSheet, Selectors>} */
const sheetRules = new WeakMap();

/** @param {Iterable<AnyRule>} rules @param {Selectors} found */
function collectRules(rules, found) {
  for (const rule of rules) {
    if (rule.styleSheet) collectRules(rule.styleSheet.cssRules, found);
    if (rule.cssRules?.length) {
      found.partial ||= rule.selectorText !== undefined || rule.start !== undefined; // Nested and scoped selectors do not stand alone.
      collectRules(rule.cssRules, found);
    }
    const selector = rule.selectorText;
    if (!selector || !rule.style) continue;
    if (rule.style.content) found.content.push(selector.replace(/(^|[\s,>+~])(?=::?(?:before|after)\b)/g, '$1*').replace(PSEUDO, ''));
    if (!INVITING.test(rule.style.cursor)) continue;
    found.cursor.push(selector.replaceAll(':hover', ':not(:root)'));
    // A cursor that is a pointer only under the mouse never shows in a computed style.
    if (/:hover\s*$/.test(selector)) found.hover.push(selector.replaceAll(':hover', ':not(:root)'));
  }
}

/** @param {CSSStyleSheet} sheet */
function rulesOf(sheet) {
  /** @type {Selectors} */
  const found = { content: [], cursor: [], hover: [], partial: false };
  try {
    found.count = sheet.cssRules.length;
    if (sheetRules.get(sheet)?.count === found.count) return sheetRules.get(sheet);
    collectRules(sheet.cssRules, found);
  } catch {
    found.partial = true; // Another origin's sheet cannot be read.
  }
  for (const kind of /** @type {const} */ (['content', 'cursor', 'hover'])) found[kind] = found[kind].filter(selector => CSS.supports(`selector(:is(${selector}))`) || (found.partial = true, false));
  sheetRules.set(sheet, found);
  return found;
}

/**
 * What is known of the page's styles and labels during one operation.
 * @type {{
 *   sawShadow: boolean, labels: Map<Node, Map<Element, HTMLLabelElement[]>>,
 *   mayGenerate(element: Element): boolean, mayBeClickable(element: Element): boolean, pointsOnHover(element: Element): boolean,
 * }}
 */
export let styles;
/** A read of the screen alone asks each element, since a selector would be tried on the whole page. */
export function refreshStyles(isLongJob = false, isScreenOnly = false) {
  const sheets = [...document.styleSheets, ...document.adoptedStyleSheets].map(rulesOf);
  /** @param {SelectorKind} kind */
  const selectorFor = kind => sheets.flatMap(sheet => sheet[kind]).join(',');
  const isPartial = sheets.some(sheet => sheet.partial);
  /** @param {SelectorKind} kind @param {string} always */
  const worthAsking = (kind, always) => {
    let asked = isLongJob ? DIRECT_LOOKUPS : 0;
    /** @type {Set<Element>} */
    let styled;
    return (/** @type {AnyElement} */ element) => {
      if (isPartial || isScreenOnly || styles.sawShadow || ++asked < DIRECT_LOOKUPS) return true;
      styled ??= new Set(document.querySelectorAll([always, selectorFor(kind)].filter(Boolean).join(',')));
      return styled.has(element);
    };
  };
  const hover = selectorFor('hover');
  styles = {
    sawShadow: false,
    mayGenerate: worthAsking('content', 'q'),
    labels: new Map(),
    mayBeClickable: worthAsking('cursor', `[style*=cursor], ${MARKED_CLICKABLE}`),
    pointsOnHover: hover ? element => matches(element, `:is(${hover})`) : () => false,
  };
}

/** @param {string} text */
export const unescapeCss = text => text.replace(/\\([0-9a-f]{1,6}) ?|\\(.)/gi, (_, hex, plain) => plain ?? String.fromCodePoint(parseInt(hex, 16)));

/** @param {AnyElement} element @param {string} side */
export function generatedText(element, side) {
  const { content, display, visibility } = getComputedStyle(element, side);
  if (content === 'none' || display === 'none' || visibility !== 'visible') return '';
  /** @type {string[]} */
  const tokens = content.match(/url\("(?:[^"\\]|\\.)*"\)|"(?:[^"\\]|\\.)*"|\//g) ?? [];
  // In `content`, what follows a slash is the alternative text for screen readers.
  const text = tokens.slice(tokens.indexOf('/') + 1).filter(token => token[0] === '"').map(token => unescapeCss(token.slice(1, -1))).join('');
  return text && display !== 'inline' ? ` ${text} ` : text;
}

/** @param {AnyElement} element @param {CSSStyleDeclaration} style */
export function isClickable(element, style) {
  if (listening.has(element)) return true;
  if (!styles.mayBeClickable(element)) return false;
  if (matches(element, MARKED_CLICKABLE) || styles.pointsOnHover(element)) return true;
  return INVITING.test(style.cursor) && getComputedStyle(parentOf(element) ?? element).cursor !== style.cursor;
}
