// Parses Playwright's selectors: engines such as `text=` joined by `>>`, and CSS with pseudo-classes such as `:has-text`.
import { Refusal } from './errors.js';

const CSS_TOKEN = /(?:[\w-]|\\[0-9a-f]{1,6}\s?|\\[^]|[^\0-\x7f])+|"(?:\\[^]|[^"\\])*"|'(?:\\[^]|[^'\\])*'|\/\*[^]*?\*\/|\s+|[^]/gi;
const ADDED_PSEUDOS = 'has-text|text|text-is|text-matches|visible|nth-match|scope|light|right-of|left-of|above|below|near';
const IS_ADDED = new RegExp(`^(?:${ADDED_PSEUDOS})$`), USES_ADDED = new RegExp(`:(?:${ADDED_PSEUDOS})(?![\\w-])`);
/** An attribute's name can also be spelled with escapes and comments. */
export const TESTS_VALUE = /\[[^\]=]*(value|\\|\/\*)/i;
const ROLE_ATTRIBUTE = /\[\s*([\w-]+)\s*(?:([*^$]?)=\s*("(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\/(?:\\.|[^/\\])+\/[a-z]*|[^\]\s]+)\s*([is])?\s*)?\]/gy;
const ID_ENGINES = /^(id|data-testid|data-test-id|data-test)$/;

/** @param {string} selector @param {string} why */
export const badSelector = (selector, why) => new Refusal(`${JSON.stringify(selector.slice(0, 200))} is not a valid ${why}`);
/** @param {string} selector */
const badCss = selector => badSelector(selector, 'CSS selector. For text, use :has-text("…"), text=… or getByText.');
/** @param {string} text */
const isQuoted = text => /^(["'])[^]*\1$/.test(text);
/** @param {string} text */
export const unquoted = text => (isQuoted(text) ? text.slice(1, -1).replace(/\\([^])/g, '$1') : text);

/** @param {string} text @returns {TextPattern | null} */
function writtenPattern(text) {
  const [, source, flags] = /^\/([^]+)\/([a-z]*)$/.exec(text) ?? [];
  return source === undefined ? null : checkedPattern(source, flags);
}

/** @param {string} source @param {string} flags */
export function checkedPattern(source, flags) {
  try {
    return { source: new RegExp(source, flags).source, flags };
  } catch {
    throw badSelector(`/${source}/${flags}`, 'regular expression');
  }
}

/** The parts between each `>>`. An apostrophe in `text=It's` opens no string. @param {string} selector */
function chainedParts(selector) {
  const parts = [];
  let start = 0, quote = '';
  for (let at = 0; at < selector.length; at++) {
    const character = selector[at];
    if (character === '\\') at++;
    else if (quote) quote = character === quote ? '' : quote;
    else if ('"\''.includes(character) && !/^\s*text\s*=\s*\S/.test(selector.slice(start, at))) quote = character;
    else if (selector.startsWith('>>', at)) {
      parts.push(selector.slice(start, at));
      start = ++at + 1;
    }
  }
  return [...parts, selector.slice(start)].map(part => part.trim());
}

/** @param {string} body @returns {RoleStep} */
function roleStepOf(body) {
  const [, role, rest] = /^([\w-]*)\s*([^]*)$/.exec(body), written = [...rest.matchAll(ROLE_ATTRIBUTE)];
  if (!role || written.map(([all]) => all).join('') !== rest) throw badSelector(body, 'role selector, such as role=button[name="Save"]');
  /** @type {RoleStep} */
  const step = { by: 'role', role: role.toLowerCase() };
  for (const [, name, operator, value = 'true', flag] of written) {
    if (name === 'name') {
      const literal = unquoted(value).replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&');
      step.name = writtenPattern(value) ?? { source: `${/[*$]/.test(operator) ? '' : '^'}${literal}${/[*^]/.test(operator) ? '' : '$'}`, flags: flag === 'i' ? 'i' : '' };
    } else if (name === 'level') step.level = Number(unquoted(value));
    else if (/^(checked|disabled|expanded|pressed|selected|include-hidden)$/.test(name)) Reflect.set(step, name.replace('-h', 'H'), value === 'true');
    else throw badSelector(name, 'attribute in a role selector');
  }
  return step;
}

/** @param {string} part @returns {Step} */
function stepOfPart(part) {
  const implied = isQuoted(part) ? 'text' : /^\(*\/\/|^\.\./.test(part) ? 'xpath' : 'css';
  const [, engine = implied, body = part] = /^([\w:*-]+)\s*=\s*([^]*)$/.exec(part) ?? [];
  if (engine === 'css') return { by: 'plain css', selector: body };
  if (engine === 'xpath') return { by: 'xpath', path: body };
  if (engine === 'text') return isQuoted(body) ? { by: 'own text', text: unquoted(body), exact: true } : { by: 'text', text: writtenPattern(body) ?? body };
  if (engine === 'nth' && /^-?\d+$/.test(body)) return { by: 'nth', place: Number(body) };
  if (engine === 'visible') return { by: 'filter', visible: body === 'true' };
  if (engine === 'role') return roleStepOf(body);
  if (ID_ENGINES.test(engine)) return { by: 'attribute', name: engine, text: unquoted(body), exact: true };
  throw badSelector(part, 'selector. The engines are css, xpath, text, role, id, data-testid, nth and visible. For a label, use getByLabel.');
}

/** @param {string} selector */
export const stepsOfSelector = selector => chainedParts(selector).map(stepOfPart);

/** CSS tokens, with whatever stands in brackets as one. @param {string} css */
function unitsOf(css) {
  const units = [];
  let depth = 0;
  for (const token of css.match(CSS_TOKEN) ?? []) {
    if (depth) units[units.length - 1] += token;
    else if (!token.startsWith('/*')) units.push(token);
    depth += Number(token === '(' || token === '[') - Number(token === ')' || token === ']');
    if (depth < 0) break;
  }
  if (depth) throw badCss(css);
  return units;
}

/** What stands between the commas. @param {string} css */
export function listedIn(css) {
  const items = [''];
  for (const unit of unitsOf(css)) {
    if (unit === ',') items.push('');
    else items[items.length - 1] += unit;
  }
  return items.map(item => item.trim());
}

/**
 * One selector with no comma. Whatever Chrome can test by itself stays in each compound's `css`.
 * @param {string} css @param {boolean} hasShadow `:has` must then look into shadow roots. @returns {Compound[]}
 */
export function compoundsOf(css, hasShadow) {
  const units = unitsOf(/^[>+~]/.test(css) ? `:scope${css}` : css);
  /** @type {Compound[]} */
  const compounds = [{ combinator: '', css: '', pseudos: [] }];
  for (let at = 0; at < units.length; at++) {
    const unit = units[at], last = compounds.at(-1), isEmpty = !last.css && !last.pseudos.length;
    const name = unit === ':' ? units[at + 1]?.toLowerCase() : '', inner = units[at + 2]?.startsWith('(') ? units[at + 2].slice(1, -1) : null;
    const nestsAdded = /^(has|is|where|not)$/.test(name) && inner && (USES_ADDED.test(inner) || TESTS_VALUE.test(inner) || (hasShadow && name === 'has'));
    if (/^[\s>+~]/.test(unit)) {
      if (!isEmpty) compounds.push({ combinator: unit.trim(), css: '', pseudos: [] });
      else if (unit.trim() && last.combinator) throw badCss(css);
      else last.combinator ||= unit.trim();
    } else if (IS_ADDED.test(name) || nestsAdded) {
      if ((inner === null) !== /^(visible|scope)$/.test(name)) throw badCss(css);
      last.pseudos.push({ name, inner });
      at += inner === null ? 1 : 2;
    } else last.css += unit;
  }
  try {
    for (const compound of compounds) document.createDocumentFragment().querySelector(compound.css || (compound.pseudos.length ? '*' : ''));
  } catch {
    throw badCss(css);
  }
  return compounds;
}
