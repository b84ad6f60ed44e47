// Renders a document, or a part of it, as Markdown for reading. It has no indexes.
import { checkedState } from './controls.js';
import { attributeOf, boxOf, childrenOf, frameIds, isPdf, matches, parentOf, tagOf, tidy, typeOf } from './dom.js';
import { hasRoomForMore, lacksSiblings, rowsHeld } from './extent.js';
import { FIELDS, GLYPHS, NOT_RENDERED, fieldValue, isSecretEditor, nativeName, withoutSecrets, words } from './names.js';
import { sectionAt } from './sections.js';
import { refreshStyles } from './styles.js';
import { forgetTables, placesBefore } from './tables.js';
import { MAX_CHARACTERS, scrolls } from './walker.js';
import { editorOf, outwards } from './widgets.js';

// Unicode keeps these for a program's own use. They stand in for a line break and a space that must not be collapsed,
// and enclose a frame's id and text that cannot be seen.
const [HARD_BREAK, HARD_SPACE, FRAME_MARK] = ['\ufdd2', '\ufdd3', '\ufdd4'];
const STAND_INS = /[\ufdd2-\ufdd6]/g;
const UNSEEN = /\ufdd5([^\ufdd6]*)\ufdd6/g;
const EMPHASIS = new Map(Object.entries({ strong: '**', b: '**', em: '*', i: '*', code: '`', kbd: '`' }));
const SPACED_BLOCKS = words('p ul ol dl blockquote figure section article');
const DEEPEST_MARKUP = 300;

/** @param {string} text */
const asWritten = text => text.replace(/\r?\n/g, HARD_BREAK).replace(/[ \u00a0]/g, HARD_SPACE).replaceAll('\t', HARD_SPACE.repeat(4));
/** @param {string} text */
const compact = text => text.replace(/ *\n[ \n]*/g, run => (run.indexOf('\n') === run.lastIndexOf('\n') ? '\n' : '\n\n')).replace(/ {2,}/g, ' ').trim();
/** @param {string} text @param {string} first @param {string} later */
const prefixed = (text, first, later) => first + compact(text).replace(/[\n\ufdd2]/g, line => line + later.replaceAll(' ', HARD_SPACE));
/** Puts a block on lines of its own. One mark more for each block around it would make blank lines. @param {string} text */
const onItsLines = text => `\0${text}\0`;
/** @param {string} text */
const withBreaks = text => text.replace(/[\0 \n]*[\0\n][\0 \n]*/g, run => (run.includes('\n\n') ? '\n\n' : '\n'));

/** It may be a tool tip that has gone, or yet fade in, so it is marked and kept. @param {string} text */
function asUnseen(text) {
  if (!/[\p{L}\p{N}]/u.test(text)) return text;
  return text.replace(/[\ufdd5\ufdd6]/g, '').replace(/[^\s\0\ufdd2](?:.*[^\s\0\ufdd2])?/s, inner => `\ufdd5${inner}\ufdd6`);
}

/**
 * Gives a function that renders an element. `isPlain` is for data, which has no marks for emphasis or around a value.
 * @param {Set<string>} gaps It adds what it leaves out. @param {boolean} urls @param {boolean} isPlain
 */
function renderer(gaps, urls, isPlain, hasFields = true) {
  let nesting = 0;

  /** @param {AnyElement} element @param {CSSStyleDeclaration} style */
  function inside(element, style) {
    if (nesting > DEEPEST_MARKUP) return withoutSecrets(element, 'innerText').replace(STAND_INS, '');
    /** Asked only where there is text, since each question about a style is slow. @type {boolean[]} */
    let [keepsSpaces, isShown] = [];
    const children = tagOf(element) === 'details' && !element.open ? [...element.querySelectorAll(':scope > summary')] : childrenOf(element);
    let text = '';
    nesting++;
    for (const child of /** @type {AnyNode[]} */ (children)) {
      if (typeOf(child) === Node.ELEMENT_NODE) text += render(child);
      else if (typeOf(child) === Node.TEXT_NODE && (isShown ??= style.visibility === 'visible')) {
        keepsSpaces ??= style.getPropertyValue('white-space-collapse') !== 'collapse';
        const data = child.data.replace(STAND_INS, '').replaceAll('\0', '');
        text += keepsSpaces ? asWritten(data) : data.replace(/\s+/g, ' ');
      }
    }
    nesting--;
    return text;
  }

  /** @param {AnyElement} row @param {CSSStyleDeclaration} style */
  function rowLine(row, style) {
    /** @type {AnyElement[]} */
    const cells = [...row.querySelectorAll(':scope > :is(td, th), [role=cell], [role=gridcell], [role=columnheader], [role=rowheader]')].filter(cell => cell.checkVisibility());
    if (!cells.length || row.querySelector('table, h1, h2, h3, iframe')) return onItsLines(inside(row, style));
    const texts = cells.flatMap(cell => [
      ...Array(placesBefore(cell)).fill(''),
      tidy(render(cell).replace(/[\0\ufdd2]/g, ' ')).replaceAll('|', '\\|'),
      ...Array(Math.min(Number(attributeOf(cell, 'colspan')) || 1, 50) - 1).fill(''),
    ]);
    const isHeader = cells.every(cell => matches(cell, 'th, thead td, [role=columnheader]'));
    return onItsLines(`| ${texts.join(' | ')} |${isHeader ? `\0|${'-|'.repeat(texts.length)}` : ''}`);
  }

  /** @param {AnyElement} item */
  function bulletOf(item) {
    const list = item.parentElement;
    if (!(list instanceof HTMLOListElement) || getComputedStyle(item).listStyleType === 'none') return '- ';
    const items = [...list.children].filter(each => tagOf(each) === 'li'), place = items.indexOf(item);
    const first = list.reversed && !list.hasAttribute('start') ? items.length : list.start;
    return `${item.value || first + (list.reversed ? -place : place)}. `;
  }

  /** @param {AnyElement} field @param {string} tag */
  function fieldText(field, tag) {
    if (!hasFields) return ' ';
    if (editorOf(field)) gaps.add('editor');
    if (/^(checkbox|radio)$/.test(field.type)) return checkedState(field) === 'checked' ? '[x] ' : '[ ] ';
    const value = field.type === 'file' ? fieldValue(field) : nativeName(field, tag) || fieldValue(field);
    return value && !editorOf(field) ? ` ${isPlain ? '' : '['}${asWritten(value.replace(STAND_INS, ''))}${isPlain ? '' : ']'} ` : '';
  }

  /** @param {AnyElement} element @returns {string} */
  function render(element) {
    const tag = tagOf(element);
    if (NOT_RENDERED.has(tag) || attributeOf(element, 'aria-hidden') === 'true') return '';
    const style = getComputedStyle(element), { display } = style;
    if (display === 'none' || display === '' || style.contentVisibility === 'hidden') return '';
    const isInline = display.startsWith('inline') || display === 'contents', overflow = isInline ? 'visible' : style.overflowY;
    const text = markup(element, tag, style, display, overflow);
    // A widget may draw its own picture of a field that is see-through.
    if (!text || FIELDS.has(tag) || display === 'contents') return text;
    return style.opacity === '0' || (overflow === 'hidden' && tag !== 'body' && boxOf(element).height < 1) ? asUnseen(text) : text;
  }

  /** @param {AnyElement} element @param {string} tag @param {CSSStyleDeclaration} style @param {string} display @param {string} overflow */
  function markup(element, tag, style, display, overflow) {
    const role = attributeOf(element, 'role');
    if (frameIds.has(element)) return style.visibility === 'visible' && element.clientWidth > 1 ? onItsLines(FRAME_MARK + frameIds.get(element) + FRAME_MARK) : '';
    if (tag === 'br') return HARD_BREAK;
    if (isPlain && tag === 'button' && element.parentElement.querySelector('input')) return ''; // It only steps the value beside it.
    if (tag === 'hr') return '\n\n---\n\n';
    if (FIELDS.has(tag)) return style.visibility === 'visible' ? fieldText(element, tag) : '';
    if (isSecretEditor(element)) return withoutSecrets(element, 'innerText');
    if (tag === 'canvas' && element.clientHeight > 100) gaps.add('canvas');
    if (tag === 'img') return element.alt && !isPlain && style.visibility === 'visible' ? `![${tidy(element.alt).replace(STAND_INS, '')}]` : '';
    if (role && (lacksSiblings(element) || rowsHeld(element))) gaps.add('rows');
    const isInline = display.startsWith('inline') || display === 'contents';
    if (scrolls(overflow) && hasRoomForMore(element)) gaps.add('rows');
    if (tag === 'tr' || role === 'row') return rowLine(element, style);
    const state = hasFields && (role === 'checkbox' || role === 'switch' || role === 'radio') ? (checkedState(element) === 'checked' ? '[x] ' : '[ ] ') : '';
    const text = state + inside(element, style) + (tag === 'details' && !element.open ? ' [closed: click it for more]' : '');
    if (!/[^\s\0\ufdd2\ufdd3]/.test(text)) return isInline ? text : '\0';
    const level = role === 'heading' ? Number(element.ariaLevel ?? 2) : /^h[1-6]$/.test(tag) && Number(tag[1]);
    if (level) return `\n\n${'#'.repeat(Math.min(level, 6))} ${tidy(text.replace(/[\0\ufdd2]/g, ' '))}\n\n`;
    if (tag === 'pre') return `\n\n\`\`\`\0${text.replace(/\ufdd2+$/, '')}\0\`\`\`\n\n`;
    if (tag === 'li' || role === 'listitem') return onItsLines(prefixed(withBreaks(text).replaceAll('\n\n', '\n'), bulletOf(element), '  '));
    if (tag === 'blockquote') return `\n\n${prefixed(withBreaks(text), '> ', '> ')}\n\n`;
    if (tag === 'table' || (SPACED_BLOCKS.has(tag) && !isInline)) return `\n\n${text}\n\n`;
    if ((tag === 'sup' || tag === 'sub') && /^[-+\d]/.test(text)) return (tag === 'sup' ? '^' : '_') + text;
    const mark = style.textDecorationLine.includes('line-through') ? '~~' : !isPlain && EMPHASIS.get(tag), address = urls && tag === 'a' && /^(https?|mailto):/.test(String(element.href)) && element.href;
    const marked = address ? text.replace(/\S(?:.*\S)?/s, label => `[${label}](${address})`)
      : mark && !/[\0\n]/.test(text) && !element.closest('pre') ? text.replace(/\S(?:.*\S)?/s, label => mark + label + mark) : text;
    return isInline ? (display === 'inline' || display === 'contents' ? marked : ` ${marked} `) : onItsLines(marked);
  }

  return render;
}

/** @param {string} text */
const finished = text => compact(withBreaks(text).replace(GLYPHS, '')).replace(/ ?\ufdd2 ?/g, '\n').replaceAll(HARD_SPACE, ' ');

/** What cannot be seen is no part of a cell's value, unless it is all that the cell has. @param {AnyElement} cell */
export function plainTextOf(cell, hasFields = true) {
  const text = renderer(new Set(), false, true, hasFields)(cell).replace(/\ufdd4[^\ufdd4]*\ufdd4/g, '');
  return finished(text.replace(UNSEEN, '')) || (text.includes('\ufdd5') ? finished(text.replace(UNSEEN, '$1')) : '');
}

/**
 * Gives the text in parts, with the id of a frame between each two. Null for a PDF.
 * @param {number | null} within @param {boolean} urls
 */
export function readMarkdown(within, urls) {
  if (isPdf()) return null;
  refreshStyles(true);
  forgetTables();
  /** @type {Set<string>} */
  const gaps = new Set();
  const section = sectionAt(within), whole = section.map(renderer(gaps, urls, false)).join('');
  const isInUnseen = within !== null && outwards(parentOf(section[0])).some(each => getComputedStyle(each).opacity === '0');
  const text = finished(isInUnseen ? asUnseen(whole) : whole).replace(/\ufdd6(\s*)\ufdd5/g, '$1').replace(UNSEEN, (_, inner) => {
    gaps.add('invisible');
    return inner.includes('\n') ? `[invisible:\n${inner}\n]` : `[invisible: ${inner}]`;
  });
  if (text.length > MAX_CHARACTERS) gaps.add('cut');
  if (within === null && document.scrollingElement && hasRoomForMore(document.scrollingElement)) gaps.add('rows');
  return { parts: text.slice(0, MAX_CHARACTERS).toWellFormed().split(FRAME_MARK), gaps: [...gaps] };
}

/** The PDF that this document shows, in base64, or '' if it cannot be had. @param {number} mostBytes */
export async function pdfData(mostBytes) {
  const response = await fetch(location.href, { cache: 'force-cache', mode: 'same-origin' }).catch(() => /** @type {Response} */ (null));
  const data = response?.ok && await response.blob();
  if (!data || data.size > mostBytes) return '';
  return new Promise(done => Object.assign(new FileReader(), { onload: (/** @type {{target: FileReader}} */ { target }) => done(String(target.result).split(',')[1]) }).readAsDataURL(data));
}
