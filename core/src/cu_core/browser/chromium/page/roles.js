// Every ARIA role and its name, for `getByRole`. The tree needs only those of names.js.
import { checkedState, isDisabled } from './controls.js';
import { attributeOf, matches, parentOf, tagOf, tidy } from './dom.js';
import { textTest, textUnder } from './markup.js';
import { GLYPHS, givenName, nameOf, roleOf, words } from './names.js';

const STRUCTURE_ROLES = new Map(Object.entries({
  article: 'article', aside: 'complementary', blockquote: 'blockquote', caption: 'caption', code: 'code', datalist: 'listbox',
  dd: 'definition', del: 'deletion', details: 'group', dfn: 'term', dt: 'term', em: 'emphasis', fieldset: 'group', figure: 'figure',
  hr: 'separator', html: 'document', ins: 'insertion', main: 'main', mark: 'mark', math: 'math', menu: 'list', ol: 'list',
  optgroup: 'group', output: 'status', p: 'paragraph', search: 'search', strong: 'strong', sub: 'subscript', sup: 'superscript',
  svg: 'img', table: 'table', tbody: 'rowgroup', tfoot: 'rowgroup', thead: 'rowgroup', time: 'time', ul: 'list',
}));
const OTHER_WRITTEN_ROLES = words('rowgroup term definition emphasis strong deletion insertion mark marquee math subscript superscript time');
const SECTIONS = 'article, aside, main, nav, section, [role=article], [role=complementary], [role=main], [role=navigation], [role=region]';
const CAPTIONS = new Map(Object.entries({ table: 'caption', fieldset: 'legend', figure: 'figcaption' }));
export const CHECKED_ROLES = words('checkbox radio switch menuitemcheckbox menuitemradio option treeitem');

/** @param {AnyElement} cell */
function headerRole(cell) {
  const scope = attributeOf(cell, 'scope') ?? '';
  if (scope) return scope.startsWith('row') ? 'rowheader' : 'columnheader';
  const beside = [cell.previousElementSibling, cell.nextElementSibling].filter(Boolean);
  return beside.some(each => tagOf(each) === 'td' && (each.textContent.trim() || each.children.length)) ? 'rowheader' : 'columnheader';
}

/** The role that ARIA gives an element. @param {AnyElement} element @returns {string | undefined} */
export function ariaRoleOf(element) {
  const tag = tagOf(element), written = attributeOf(element, 'role'), role = roleOf(element, tag);
  if (OTHER_WRITTEN_ROLES.has(written)) return written;
  if (written && (role === written || /^(none|presentation)$/.test(written))) return role;
  // The tree gives these a role so that they are not missed.
  if (tag === 'summary' || tag === 'canvas' || element.type === 'hidden' || (tag === 'a' && !element.href)) return undefined;
  if (role === 'textbox' && tag !== 'input' && tag !== 'textarea') return STRUCTURE_ROLES.get(tag);
  if (tag === 'img' && attributeOf(element, 'alt') === '' && !nameOf(element, tag, role)) return undefined;
  if (role) return role;
  if (tag === 'header' || tag === 'footer') return element.closest(SECTIONS) ? undefined : tag === 'header' ? 'banner' : 'contentinfo';
  if (tag === 'section' || tag === 'form') return givenName(element) ? tag.replace('section', 'region') : undefined;
  if (tag === 'td') return element.closest('table')?.role?.endsWith('grid') ? 'gridcell' : 'cell';
  return tag === 'th' ? headerRole(element) : STRUCTURE_ROLES.get(tag);
}

/** @param {AnyElement} element @param {string} role */
export function ariaNameOf(element, role) {
  const tag = tagOf(element), caption = CAPTIONS.has(tag) && Element.prototype.querySelector.call(element, `:scope > ${CAPTIONS.get(tag)}`);
  const labels = /^(output|meter|progress)$/.test(tag) ? [...element.labels] : caption ? [caption] : [];
  return givenName(element) || tidy(labels.map(textUnder).join(' ')) || (tag === 'optgroup' && element.label) || nameOf(element, tag, role);
}

/** @param {AnyElement} element */
export function isHiddenFromAria(element) {
  let drawn = matches(element, 'option, optgroup') ? element.closest('select') ?? element : element;
  while (getComputedStyle(drawn).display === 'contents' && parentOf(drawn)) drawn = parentOf(drawn);
  if (!Element.prototype.checkVisibility.call(drawn, { visibilityProperty: true })) return true;
  for (let at = element; at; at = parentOf(at)) if (attributeOf(at, 'aria-hidden') === 'true') return true;
  return false;
}

/** @param {string | null} written */
const tristate = written => (written === 'mixed' ? written : written === 'true');

/** In the order in which a snapshot lists them. @param {AnyElement} element @param {string} role */
export function ariaStatesOf(element, role) {
  const tag = tagOf(element), expanded = tag === 'summary' ? String(parentOf(element).open) : tag === 'details' ? String(element.open) : element.ariaExpanded;
  const checked = checkedState(element);
  return {
    checked: CHECKED_ROLES.has(role) && (checked === 'mixed' ? checked : checked === 'checked'),
    disabled: isDisabled(element),
    expanded: expanded === null ? undefined : expanded === 'true',
    level: Number(/^h\d$/.test(tag) ? tag[1] : element.ariaLevel) || undefined,
    pressed: tristate(element.ariaPressed),
    selected: element.selected === true || element.ariaSelected === 'true',
  };
}

/**
 * Whether it has a role, as ARIA or the tree gives it.
 * @param {AnyElement} element @param {string} role
 */
export const playsRole = (element, role) => ariaRoleOf(element) === role || (roleOf(element, tagOf(element)) === role && !matches(element, 'img, [type=hidden]'));

/** @param {RoleStep} step @returns {(element: AnyElement) => boolean} */
export function roleTest({ role, name, exact, includeHidden, ...wanted }) {
  const fits = name === undefined ? null : textTest(name, exact);
  return element => {
    if (!playsRole(element, role) || (!includeHidden && isHiddenFromAria(element))) return false;
    if (Object.entries(ariaStatesOf(element, role)).some(([state, value]) => state in wanted && Reflect.get(wanted, state) !== value)) return false;
    const own = fits && ariaNameOf(element, role);
    return !fits || fits(own) || fits(own.replace(GLYPHS, ''));
  };
}
