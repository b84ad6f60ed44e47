// Matches CSS as Playwright does: through shadow roots, and inside the element that is searched. Also XPath.
import { boxOf, descendantsOf, isVisible, matches, parentNodeOf, previousElementOf, rootOf } from './dom.js';
import { Refusal } from './errors.js';
import { isSmallestWith, maskedCopy, textRunsOf, showsSecret, textTest, textUnder } from './markup.js';
import { TESTS_VALUE, badSelector, checkedPattern, compoundsOf, listedIn, unquoted } from './selectors.js';

const USUAL_NEARNESS = 50;

/**
 * What is worked out once for each search. `distances` are those that layout pseudo-classes measured.
 * @type {{all?: AnyElement[], hasShadow?: boolean, copied?: ReturnType<typeof maskedCopy>, tests: Map<string, ElementTest>, distances: Map<Element, number>}}
 */
let searching;
export function beginSearch() {
  searching = { tests: new Map(), distances: new Map() };
}
/** @param {ParentNode} scope */
export const elementsUnder = scope => (scope === document ? (searching.all ??= descendantsOf(scope)) : descendantsOf(scope));

/** @param {Node} node @returns {AnyElement | null} */
function parentOrHost(node) {
  const parent = parentNodeOf(node);
  return parent instanceof ShadowRoot ? parent.host : parent instanceof Element ? parent : null;
}

/** How far one box is from another in a direction, or NaN. @type {Record<string, (box: DOMRect, other: DOMRect, most?: number) => number>} */
const LAYOUTS = {
  'right-of': (box, other, most) => gapOf(box.left - other.right, most) + overhang(box, other, 'top', 'bottom'),
  'left-of': (box, other, most) => gapOf(other.left - box.right, most) + overhang(box, other, 'top', 'bottom'),
  above: (box, other, most) => gapOf(other.top - box.bottom, most) + overhang(box, other, 'left', 'right'),
  below: (box, other, most) => gapOf(box.top - other.bottom, most) + overhang(box, other, 'left', 'right'),
  near: (box, other, most = USUAL_NEARNESS) => gapOf([box.left - other.right, other.left - box.right, other.top - box.bottom, box.top - other.bottom]
    .reduce((sum, gap) => sum + Math.max(gap, 0), 0), most),
};
/** @param {number} gap */
const gapOf = (gap, most = Infinity) => (gap >= 0 && gap <= most ? gap : NaN);
/** @param {DOMRect} box @param {DOMRect} other @param {'top' | 'left'} start @param {'bottom' | 'right'} end */
const overhang = (box, other, start, end) => Math.max(box[start] - other[start], 0) + Math.max(other[end] - box[end], 0);

/** The matches of a pseudo-class's selectors, and the number that may follow them. @param {string} inner */
function anchorsOf(inner) {
  const items = listedIn(inner), number = /^\d+$/.test(items.at(-1)) ? Number(items.pop()) : undefined;
  const outer = searching.distances;
  searching.distances = new Map();
  const anchors = byCss(document, items.join(','));
  searching.distances = outer;
  return { anchors, number };
}

/** @param {string} name @param {string} inner @returns {ElementTest} */
function layoutTest(name, inner) {
  const { anchors, number } = anchorsOf(inner);
  return element => {
    const distance = anchors.filter(each => each !== element).map(each => LAYOUTS[name](boxOf(element), boxOf(each), number))
      .reduce((least, each) => (each < least ? each : least), Infinity);
    if (distance < Infinity) searching.distances.set(element, distance);
    return distance < Infinity;
  };
}

/** @param {Compound['pseudos'][number]} pseudo @returns {ElementTest} */
function pseudoTest({ name, inner }) {
  if (name === 'visible') return isVisible;
  if (name === 'scope') return (element, scope) => element === (scope === document ? document.documentElement : scope);
  if (name in LAYOUTS) return layoutTest(name, inner);
  if (name === 'nth-match') {
    const { anchors, number } = anchorsOf(inner);
    if (!number) throw badSelector(inner, 'argument of :nth-match, which takes a selector and a place from 1');
    return element => element === anchors[number - 1];
  }
  if (name.includes('text')) {
    const [first, flags = ''] = listedIn(inner).map(unquoted);
    const fits = textTest(name === 'text-matches' ? checkedPattern(first, flags) : unquoted(inner.trim()), name === 'text-is');
    if (name === 'text-is') return element => textRunsOf(element).some(fits);
    return name === 'has-text' ? element => textUnder(element) !== '' && fits(textUnder(element)) : element => isSmallestWith(element, fits);
  }
  const test = cssTest(inner);
  if (name === 'has') return element => reachOf(element, inner).some(each => test(each, element));
  if (name === 'light') return (element, scope) => Node.prototype.getRootNode.call(element) === Node.prototype.getRootNode.call(scope) && test(element, scope);
  return (element, scope) => test(element, /:scope/.test(inner) ? scope : document) !== (name === 'not');
}

/** A secret is matched as its mask, or a selector could test it letter by letter. @param {Compound} compound @returns {ElementTest} */
function compoundTest({ css, pseudos }) {
  const tests = pseudos.map(pseudoTest), testsValue = TESTS_VALUE.test(css);
  if (testsValue && /:[^[(]*\(.*\[/s.test(css) && TESTS_VALUE.test(css.slice(css.indexOf('('))) && elementsUnder(document).some(showsSecret)) {
    throw new Refusal('that selector could test a value, on a page that holds a password or a card number');
  }
  return (element, scope) => (!css || matches(testsValue && showsSecret(element) ? maskedCopy(element).copy : element, css))
    && tests.every(test => test(element, scope));
}

/** @param {Compound[]} compounds @returns {ElementTest} */
function complexTest(compounds) {
  const tests = compounds.map(compoundTest), namesScope = compounds.map(each => each.pseudos.some(({ name }) => name === 'scope'));
  const isBounded = !namesScope.includes(true);
  /** @param {AnyElement} element @param {ParentNode} scope @param {number} place @returns {boolean} */
  function fits(element, scope, place) {
    if ((isBounded && element === scope) || !tests[place](element, scope)) return false;
    if (!place) return true;
    const { combinator } = compounds[place], step = /[+~]/.test(combinator) ? previousElementOf : parentOrHost;
    for (let at = step(element); at && !(isBounded && at === scope); at = /[>+]/.test(combinator) ? null : step(at)) {
      if (fits(at, scope, place - 1)) return true;
    }
    return false;
  }
  return (element, scope) => fits(element, scope, compounds.length - 1);
}

/** @param {string} css @returns {ElementTest} */
function cssTest(css) {
  if (!searching.tests.has(css)) {
    const hasShadow = css.includes(':has(') && (searching.hasShadow ??= elementsUnder(document).some(each => rootOf(each)));
    const tests = listedIn(css).map(each => complexTest(compoundsOf(each, hasShadow)));
    searching.tests.set(css, (element, scope) => tests.some(test => test(element, scope)));
  }
  return searching.tests.get(css);
}

/** A selector that names the scope can match it, and its siblings. @param {ParentNode} scope @param {string} css */
function reachOf(scope, css) {
  if (scope === document) return elementsUnder(scope);
  const items = listedIn(css), element = /** @type {AnyElement} */ (scope);
  if (items.every(each => /^(?::scope\s*)?[+~]/.test(each))) return elementsUnder(parentNodeOf(scope));
  if (!items.some(each => /^(?::scope\s*)?[+~]/.test(each))) return css.includes(':scope') ? [element, ...elementsUnder(scope)] : elementsUnder(scope);
  const own = new Set(elementsUnder(scope)), beside = cssTest(items.filter(each => /^(?::scope|[+~])/.test(each)).join(','));
  return elementsUnder(parentNodeOf(scope)).filter(each => own.has(each) || beside(each, scope));
}

/** The nearest comes first, if the selector is about layout. @param {ParentNode} scope @param {string} css @returns {AnyElement[]} */
export function byCss(scope, css) {
  const test = cssTest(css), { distances } = searching;
  distances.clear();
  const found = reachOf(scope, css).filter(element => test(element, scope));
  return distances.size ? found.sort((one, other) => (distances.get(one) ?? 1e9) - (distances.get(other) ?? 1e9)) : found;
}

/** It runs on a masked copy of a page that holds a secret. @param {ParentNode} scope @param {string} path @returns {AnyElement[]} */
export function byXPath(scope, path) {
  const root = Node.prototype.getRootNode.call(scope);
  if (root !== document && elementsUnder(/** @type {ShadowRoot} */ (root)).some(showsSecret)) throw new Refusal('XPath cannot search a shadow root that holds a password or a card number. Use CSS.');
  const { twinOf } = root === document ? (searching.copied ??= maskedCopy(document.documentElement)) : { twinOf: (/** @type {Node} */ node) => node };
  const start = twinOf(scope);
  try {
    const found = new XPathEvaluator().evaluate(scope !== document && path.startsWith('/') ? `.${path}` : path, start, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
    return Array.from({ length: found.snapshotLength }, (_, place) => twinOf(found.snapshotItem(place))).filter(each => each instanceof Element);
  } catch {
    throw badSelector(path, 'XPath for elements');
  }
}
