// An element as the YAML of Playwright's `ariaSnapshot`, with secrets masked.
import { attributeOf, childrenOf, tagOf, tidy } from './dom.js';
import { isInSecretEditor } from './markup.js';
import { MASK, NOT_RENDERED, fieldValue } from './names.js';
import { ariaNameOf, ariaRoleOf, ariaStatesOf, isHiddenFromAria } from './roles.js';
import { generatedText } from './styles.js';

/** @typedef {{key: string, name: string, details: [string, string][], children: (AriaNode | string)[]}} AriaNode */

const NEVER_NAMED = /^(caption|code|definition|deletion|emphasis|insertion|mark|paragraph|strong|subscript|superscript|term|time)$/;
const NOT_PLAIN_YAML = /^$|^[\s\-[&*\],?!>|@"'#%]|\s$|:(\s|$)|\s#|[{}`\p{Cc}]|^(y|n|yes|no|true|false|on|off|null)$/iu;
/** @param {string} text */
const needsQuotes = text => NOT_PLAIN_YAML.test(text) || !Number.isNaN(Number(text));
/** @param {string} text */
const yamlValue = text => (needsQuotes(text) ? JSON.stringify(text) : text);

/** @param {AnyElement} element @param {string} role @returns {AriaNode} */
function ariaNodeOf(element, role) {
  const name = NEVER_NAMED.test(role) || role === 'iframe' ? '' : ariaNameOf(element, role), placeholder = attributeOf(element, 'placeholder');
  const states = Object.entries(ariaStatesOf(element, role)).filter(([state, value]) => value && !(state === 'expanded' && role === 'group'));
  const key = [role, ...(name ? [JSON.stringify(name)] : []), ...states.map(([state, value]) => (value === true ? `[${state}]` : `[${state}=${value}]`))].join(' ');
  /** @type {[string, string][]} */
  const details = [];
  if (role === 'link' && attributeOf(element, 'href') !== null) details.push(['url', attributeOf(element, 'href')]);
  if (role === 'textbox' && placeholder && placeholder !== name) details.push(['placeholder', placeholder]);
  return { key, name, details, children: [] };
}

/** @param {AnyElement} element @param {AriaNode['children']} into */
function addAriaNodes(element, into) {
  const tag = tagOf(element);
  if (NOT_RENDERED.has(tag) || isHiddenFromAria(element)) return;
  const role = ariaRoleOf(element), gap = getComputedStyle(element).display !== 'inline' || tag === 'br' ? ' ' : '';
  const node = role && ariaNodeOf(element, role), children = node ? node.children : into;
  if (node) into.push(node);
  if (tag === 'input' || tag === 'textarea') {
    if (!/^(checkbox|radio|file)$/.test(element.type)) children.push(fieldValue(element));
  } else if (isInSecretEditor(element)) children.push(gap, MASK, gap);
  else if (role !== 'iframe') {
    children.push(gap, generatedText(element, '::before'));
    for (const child of /** @type {Node[]} */ (childrenOf(element))) {
      if (child instanceof Element) addAriaNodes(child, children);
      else if (child instanceof Text && (tag !== 'details' || element.open)) children.push(child.data);
    }
    children.push(generatedText(element, '::after'), gap);
  }
}

/** Neighbouring texts become one. @param {AriaNode['children']} children */
function withTextsJoined(children) {
  /** @type {AriaNode['children']} */
  const joined = [];
  for (const child of children) joined.push(typeof child === 'string' && typeof joined.at(-1) === 'string' ? joined.pop() + child : child);
  return joined.map(child => (typeof child === 'string' ? tidy(child) : child)).filter(Boolean);
}

/** @param {AriaNode | string} node @param {string} indent @returns {string[]} */
function yamlLines(node, indent) {
  if (typeof node === 'string') return [`${indent}- text: ${yamlValue(node)}`];
  const all = withTextsJoined(node.children), children = all.length === 1 && all[0] === node.name ? [] : all;
  const start = `${indent}- ${needsQuotes(node.key) ? `'${node.key.replaceAll("'", "''")}'` : node.key}`;
  if (!node.details.length && !children.length) return [start];
  if (!node.details.length && children.length === 1 && typeof children[0] === 'string') return [`${start}: ${yamlValue(children[0])}`];
  return [`${start}:`, ...node.details.map(([name, value]) => `${indent}  - /${name}: ${yamlValue(value)}`), ...children.flatMap(child => yamlLines(child, `${indent}  `))];
}

/** @param {AnyElement} element */
export function ariaSnapshotOf(element) {
  /** @type {AriaNode['children']} */
  const top = [];
  addAriaNodes(element, top);
  return withTextsJoined(top).flatMap(node => yamlLines(node, '')).join('\n');
}
