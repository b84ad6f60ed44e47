// Knows which elements of a large page could be far from their place in the flow, such as fixed ones. A read of the
// viewport can then pass over the rest by their parents' boxes. It errs only towards too many: an element counts if the
// last part of a selector that moves things could ever match it, whatever is hovered over and whatever the media.
import { HOSTS, attributeOf, descendantsOf, hasAttributes, rootOf, tagOf, typeOf } from './dom.js';
import { unescapeCss } from './styles.js';

/** In pixels. Smaller shifts are allowed for by looking this far past the screen. */
export const SLACK = 100;
const MAX_CHANGES_KEPT = 2000;
const LEAVES_FLOW = /(?:^|; )(?:position: (?!static|relative)|(?:float|transform|translate|scale|rotate|offset[\w-]*): (?!none)|order|grid-(?:row|area)|all:)/;
const SHIFTS = /(?:^|; )(?:(top|bottom|left|right|inset[\w-]*)|margin[\w-]*): ([^;]*)/g;
const ALWAYS = ['dialog', '[popover', '[rowspan', '[align', 'marquee'];

/** @param {string} declarations */
function moves(declarations) {
  return LEAVES_FLOW.test(declarations) || declarations.matchAll(SHIFTS).some(([, inset, value]) => value.split(' ').some(part => {
    const [, size, unit] = /^(-?[\d.]+)(px|r?em)?$/.exec(part) ?? [];
    if (size === undefined) return !/^(auto|!important|initial|unset)$/.test(part) && (Boolean(inset) || /^-|\(/.test(part));
    return (inset ? Math.abs(Number(size)) : -Number(size)) * (unit?.endsWith('em') ? 20 : 1) > SLACK / 4;
  }));
}

/** Splits at the separators that no bracket or quote encloses. @param {string} selector @param {RegExp} separator */
function outerParts(selector, separator) {
  const parts = [''];
  let depth = 0;
  for (const [piece] of selector.matchAll(/\\[\da-f]{1,6} ?|\\.|"(?:\\.|[^"])*"|./gis)) {
    depth += Number(piece === '(' || piece === '[') - Number(piece === ')' || piece === ']');
    if (!depth && piece.length === 1 && separator.test(piece)) parts.push('');
    else parts[parts.length - 1] += piece;
  }
  return parts.filter(part => part.trim());
}

/**
 * Marks of which an element must have one to match: `#id`, `.class`, `[attribute` or a tag. With `>` before it, the mark
 * is that of an ancestor. Null if anything could match.
 * @param {string} selectors @returns {string[] | null}
 */
function marksFor(selectors) {
  const found = outerParts(selectors, /,/).map(selector => {
    const compounds = outerParts(selector, /[ >+~]/).reverse();
    if (/::(?!part|slotted|details)/.test(compounds[0])) return [];
    for (const [place, compound] of compounds.entries()) {
      const [own, ...pseudo] = outerParts(`*${compound}`, /:/);
      const bare = own.slice(1).replace(/\[([\w-]+)(?:"(?:\\.|[^"])*"|[^\]])*\]/g, '[$1');
      const mark = (/[#.](?:\\[\da-f]{1,6} ?|\\.|[^.#[\\])+/i.exec(bare) ?? /\[[\w-]+/.exec(bare) ?? /^[a-z][\w-]*$/i.exec(bare))?.[0];
      const listed = pseudo.map(each => /^(?:is|where)\((.*)\)$/s.exec(each)?.[1]).find(Boolean);
      const marks = mark ? [unescapeCss(mark).toLowerCase()] : pseudo.includes('root') ? ['html'] : listed && marksFor(listed);
      if (marks) return place && /[+~]/.test(selector) ? null : marks.map(each => (place && each[0] !== '>' ? `>${each}` : each));
    }
    return null;
  });
  return found.includes(null) ? null : found.flat();
}

/** @type {WeakMap<CSSRule, {text: string, marks: string[] | null}>} */
const judged = new WeakMap();

/** Each rule is looked at again, since a script can edit one unobserved. @param {Iterable<AnyRule>} rules @param {Set<string>} marks @returns {boolean} */
function addMarks(rules, marks, outer = '') {
  for (const rule of rules) {
    const selector = rule.selectorText?.replaceAll('&', `:is(${outer})`) ?? outer;
    if (rule.style && selector) {
      const declarations = rule.style.cssText, text = selector + declarations;
      if (judged.get(rule)?.text !== text) judged.set(rule, { text, marks: moves(declarations) ? marksFor(selector) : [] });
      if (!judged.get(rule).marks) return false;
      for (const mark of judged.get(rule).marks) marks.add(mark);
    }
    const inner = rule.styleSheet?.cssRules ?? (rule instanceof CSSKeyframesRule ? null : rule.cssRules);
    if (inner?.length && !addMarks(inner, marks, selector)) return false;
  }
  return true;
}

/** @type {Set<string>} */
let knownMarks = new Set();
/** Those that may move, and those in which anything may. @type {Set<AnyElement>} */
const mayMove = new Set(), mayHoldMoved = new Set(), mayBeHosts = new Set();
/** Chrome 150 stops listing a finished animation that no script holds, though its last frame still applies. @type {Set<AnyElement>} */
const leftByAnimation = new Set();
/** Null when the whole page must be gone through again. @type {MutationRecord[] | null} */
let unheeded = null;
const strayWatcher = new MutationObserver(records => {
  unheeded = unheeded && unheeded.length + records.length <= MAX_CHANGES_KEPT ? unheeded.concat(records) : null;
  if (!unheeded) strayWatcher.disconnect();
});

/** @param {AnyElement} element */
function classify(element) {
  const tag = tagOf(element), marks = [tag.toLowerCase()];
  if (hasAttributes(element)) {
    for (const name of Element.prototype.getAttributeNames.call(element)) marks.push(`[${name.toLowerCase()}`);
    for (const name of attributeOf(element, 'class')?.toLowerCase().split(/\s+/) ?? []) marks.push(`.${name}`);
    if (attributeOf(element, 'id')) marks.push(`#${attributeOf(element, 'id').toLowerCase()}`);
    if (attributeOf(element, 'style') && moves(element.style?.cssText ?? '')) mayMove.add(element);
  }
  if (marks.some(mark => knownMarks.has(mark))) mayMove.add(element);
  if (marks.some(mark => knownMarks.has(`>${mark}`))) mayHoldMoved.add(element);
  if (tag.includes('-') || HOSTS.has(tag)) mayBeHosts.add(element); // It may be given a shadow root at any time.
}

/** Null if the page's styles do not tell: a sheet is another origin's, or a rule could move anything. @returns {AnyElement[] | null} */
export function possibleStrays() {
  const marks = new Set(ALWAYS);
  try {
    if (![...document.styleSheets, ...document.adoptedStyleSheets].every(sheet => addMarks(sheet.cssRules, marks))) return null;
  } catch {
    return null;
  }
  let hasLost = false;
  if (unheeded && marks.isSubsetOf(knownMarks)) {
    for (const { target, addedNodes, removedNodes, type } of [...unheeded, ...strayWatcher.takeRecords()]) {
      hasLost ||= [...removedNodes].some(node => typeOf(node) === Node.ELEMENT_NODE);
      const changed = /** @type {AnyElement[]} */ (type === 'attributes' ? [target] : [...addedNodes].filter(node => typeOf(node) === Node.ELEMENT_NODE));
      for (const element of changed) (type === 'attributes' ? [element] : [element, ...descendantsOf(element)]).forEach(classify);
    }
  } else {
    knownMarks = marks;
    for (const set of [mayMove, mayHoldMoved, mayBeHosts]) set.clear();
    for (const element of document.querySelectorAll('*')) classify(element);
    strayWatcher.takeRecords();
    strayWatcher.observe(document, { subtree: true, childList: true, attributes: true });
  }
  unheeded = [];
  const effects = document.getAnimations().map(each => each.effect).filter(effect => effect?.target);
  for (const effect of effects) if (/forwards|both/.test(effect.getTiming().fill)) leftByAnimation.add(effect.target);
  for (const set of [mayMove, mayHoldMoved, leftByAnimation, ...hasLost ? [mayBeHosts] : []]) for (const element of set) if (!element.isConnected) set.delete(element);
  const holders = [...mayHoldMoved, ...[...mayBeHosts].filter(rootOf)];
  return [...mayMove, ...holders.flatMap(each => descendantsOf(each)), ...effects.map(effect => effect.target), ...leftByAnimation];
}
