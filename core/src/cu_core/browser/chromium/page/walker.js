// Renders a document as indexed lines in one pass. Inline text is merged, and a table row is one line.
import { NO_FLAGS, SORTED, controlOf, flagsOf, wordsFor } from './controls.js';
import { HOSTS, attributeOf, boxOf, childrenOf, descendantsOf, firstChildOf, firstElementOf, frameIds, hasAttributes, isPdf, isVisible, matches, nextOf, pageTitle, parentOf, rootOf, suspect, suspects, tagOf, typeOf, wheeled } from './dom.js';
import { SMALLEST_LIST, hasOwnText, hasRoomForMore, lacksSiblings, partOnScreen, reachesScreen, rowsHeld, scrollPosition } from './extent.js';
import { indexOf } from './indexes.js';
import { CONTROLS, FIELDS, GLYPHS, NOT_RENDERED, TAG_ROLES, givenName, nameOf, roleOf, words } from './names.js';
import { isHandleOrLayer, namesBehindTabs, namesOutOfSight, repeatsName } from './omissions.js';
import { screenful } from './screenful.js';
import { sectionAt } from './sections.js';
import { asSpaced, betweenDigits, finishSpacing } from './spacing.js';
import { generatedText, isClickable, refreshStyles, styles } from './styles.js';
import { wrapsOneControl } from './targets.js';
import { forgetTables, placesBefore } from './tables.js';
import { editorOf } from './widgets.js';

const LINE_ROLES = words('heading row listitem status');
const GROUPS = words('dialog alertdialog alert navigation menu menubar tablist listbox tree radiogroup');
const GAUGES = words('progressbar meter');
const MEDIA = words('video audio');
const TABLES = words('table grid treegrid');
const STRUCK = words('del s strike');
const CODE = words('pre code');
export const NESTED_CONTROLS = 'a[href], button, input, select, textarea, iframe, [role], [onclick]';
export const MAX_CHARACTERS = 8e6;
const SMALL_DOCUMENT = 5000;
const BLOCKS_SUSPECTED = 200;
/** Deeper than this, the call stack could run out. */
const MAX_NESTING = 400;
const LEGEND = 30;
/** Characters for each pixel of height. */
const DENSE_TEXT = 1;
const LARGE_CANVAS = 200 * 150;
/** @param {string} overflow */
export const scrolls = overflow => overflow === 'auto' || overflow === 'scroll';

/**
 * Gives the document in parts, each of which ends with the line of a frame. With `records`, lines are objects.
 * @param {ReadOptions} options
 */
export function readDocument({ whole, within = null, urls, records, depth, uncut }) {
  /** Each part's lines, the frame that follows them, and that frame's depth. @type {[unknown, string, number][]} */
  const parts = [];
  const width = innerWidth, height = innerHeight;
  const isSmall = !document.getElementsByTagName('*')[SMALL_DOCUMENT];
  const near = whole || isSmall ? null : screenful(width, height);
  /** @param {AnyElement} element @param {number} right */
  const isOnScreen = (element, right) => (near ? near.reaches(element, right) : reachesScreen(element, right, height));
  refreshStyles(whole && !isSmall, Boolean(near));
  forgetTables();
  /** @type {(string | Line & {depth: number})[]} */
  let lines = [];
  let indent = '\t'.repeat(depth), size = 0, blocksSeen = 0, linesAdded = 0, nesting = 0;
  /** The kinds of thing that the read leaves out, which reading.py has words for. @type {Set<string>} */
  const gaps = new Set();
  /** Whether the block being walked is taller than the screen, so that its lines may be far from it. */
  let isTall = false;
  /** Whether it is see-through, or clipped to nothing. It may yet show on a hover or a scroll, so it is still read. */
  let isUnseen = false;
  /** The latest text, if it ends with a digit. @type {AnyNode} */
  let endsInDigit = null;
  /** @type {Line} */
  let lastLine = null;
  let lastIndent = '';
  /** @type {Set<string>} */
  const legends = new Set();
  // The line being built.
  let text = '', ownerRole = 'text', ownerFlags = NO_FLAGS, hasWords = false, inRow = false, inCode = false;
  /** The block that this line stands for. The line takes its index. @type {AnyElement} */
  let owner = null;
  /** The line's first words, whose index it takes if it has no owner. @type {AnyNode} */
  let firstNode = null;
  /** @type {Line[]} */
  let controls = [];
  /** The control being walked, whose text is already printed as its name. @type {AnyElement} */
  let inName = null;

  /** @param {Line} item */
  function addLine(item, deeper = 0) {
    const twin = lastLine && lastIndent === indent && !deeper && lines.length && repeatsName(lastLine, item);
    if (twin === item) return;
    if (twin) lines.pop();
    [lastLine, lastIndent] = [deeper ? null : item, indent];
    const line = records ? { ...item, depth: indent.length + deeper } : indent + wordsFor(item, uncut);
    size += records ? item.name.length + 100 : /** @type {string} */ (line).length;
    linesAdded++;
    lines.push(line);
  }

  /** @param {AnyNode} node @param {string} role @param {string} name */
  const lineOf = (node, role, name, flags = NO_FLAGS) => ({ index: indexOf(node), role, flags, name, value: '', more: '' });

  /** @param {AnyElement} [ended] The block that ends here. One that goes on holds more than this line. */
  function endLine(ended) {
    if (hasWords || (controls.length && (ownerRole === 'row' || ownerRole === 'heading'))) {
      const shown = finishSpacing(text).slice(0, MAX_CHARACTERS);
      const isOwners = owner && (owner === ended || ownerRole !== 'text');
      addLine(lineOf(isOwners ? owner : firstNode, ownerRole, shown, isUnseen ? [...ownerFlags, 'invisible'] : ownerFlags));
      if (records) for (const control of controls) addLine(control, 1);
    } else if (controls.length) {
      for (const control of controls) addLine(control);
    } else {
      text = '';
      return;
    }
    text = '';
    owner = firstNode = null;
    ownerRole = 'text';
    ownerFlags = NO_FLAGS;
    controls = [];
    hasWords = false;
  }

  /** @param {string} frame */
  function endPart(frame) {
    parts.push([records ? lines : lines.join('\n').toWellFormed(), frame, indent.length + 1]);
    lines = [];
  }

  /** @param {Line} control */
  function addControl(control) {
    text += records ? control.name : `[${wordsFor(control, uncut)}]`;
    controls.push(control);
  }

  /** @param {string} more @param {AnyNode} node */
  function addWords(more, node) {
    text += more;
    if (hasWords || !/[^\s\ufdd0\ufdd1]/.test(node.data ?? more)) return;
    hasWords = true;
    firstNode = node;
  }

  function markOmission() {
    if (!text.endsWith('…')) text += '…';
  }

  /** @param {AnyElement} parent Some of its children are off the screen, and not visited. */
  function passOver(parent) {
    if (isInline(getComputedStyle(firstElementOf(parent)).display)) markOmission();
    else endLine();
  }

  /** @param {AnyNode} node @param {CSSStyleDeclaration} style */
  function visitText(node, style) {
    const { data } = node, startsLine = !hasWords && !controls.length;
    if (endsInDigit && isDigit(data[0]) && isDigit(text.at(-1))) text += betweenDigits(endsInDigit, node);
    endsInDigit = isDigit(data.at(-1)) ? node : null;
    if (!isTall) return addWords(asSpaced(data, style, startsLine), node);
    if (!/\S/.test(data)) return text.endsWith('…') || addWords(asSpaced(data, style, startsLine), node);
    const [start, end] = partOnScreen(node, height);
    if (start > 0) markOmission();
    if (start < end) addWords(asSpaced(data.slice(start, end), style, startsLine), node);
    if (end < data.length) markOmission();
  }

  /**
   * Text that a style sheet draws, such as a diff's signs and line numbers. An icon that is all of a cell is its content.
   * @param {AnyElement} element @param {string} tag @param {string} side
   */
  function visitGenerated(element, tag, side) {
    const drawn = generatedText(element, side), plain = drawn.replace(GLYPHS, '');
    if (!drawn.trim() || getComputedStyle(element, side).opacity === '0') return;
    if (plain.trim()) addWords(plain, element);
    else if (inRow && /(^|\|)\s*$/.test(text) && !parentOf(element).textContent.trim() && !firstChildOf(element)) addControl(controlOf(element, tag, 'img', false));
  }

  /** @param {AnyElement} element @param {string} tag @param {CSSStyleDeclaration | null} style Null if its own text is not shown. */
  function visitChildren(element, tag, style) {
    const root = rootOf(element), slotted = tag === 'slot' ? element.assignedNodes() : null, first = firstChildOf(root ?? element);
    /** @type {AnyNode[]} */
    let some;
    if (root) styles.sawShadow = true;
    // Elsewhere, what is generated is nearly always decoration.
    const generates = style && !inName && (!first || inCode || inRow) && styles.mayGenerate(element);
    if (generates) visitGenerated(element, tag, '::before');
    if (++nesting === MAX_NESTING) visitFlat(element, style);
    else if (slotted?.length) for (const child of /** @type {AnyNode[]} */ (slotted)) visit(child, style);
    else if (near && !inRow && (some = near.childrenNear(element))) for (const child of some) child ? visit(child, style) : passOver(element);
    else for (let child = first; child; child = nextOf(child)) visit(child, style);
    nesting--;
    if (generates) visitGenerated(element, tag, '::after');
  }

  /**
   * Visits what is very deep with no recursion. Its text and controls are kept, and its grouping is lost.
   * @param {AnyElement} top @param {CSSStyleDeclaration | null} topStyle
   */
  function visitFlat(top, topStyle) {
    /** A null node is the end of a block. @type {[AnyNode, CSSStyleDeclaration | null][]} */
    const left = childrenOf(top).reverse().map(child => [child, topStyle]);
    while (left.length) {
      const [node, outer] = left.pop();
      if (!node) endLine();
      else if (typeOf(node) !== 1 || !(firstElementOf(node) || rootOf(node)) || CONTROLS.has(roleOf(node, tagOf(node)))) visit(node, outer);
      else if (!NOT_RENDERED.has(tagOf(node)) && attributeOf(node, 'aria-hidden') !== 'true') {
        const style = getComputedStyle(node);
        if (style.display === 'none') continue;
        if (!isInline(style.display)) {
          endLine();
          left.push([null, null]);
        }
        for (const child of childrenOf(node).reverse()) left.push([child, style.visibility === 'visible' ? style : null]);
      }
    }
  }

  /**
   * Words that are already a control's name are not printed again, but controls among them are.
   * @param {AnyElement} element @param {string} tag
   */
  function visitNameParts(element, tag) {
    const outer = inName;
    inName = element;
    visitChildren(element, tag, null);
    inName = outer;
  }

  /**
   * Gives whether it held anything. If not, it has no line.
   * @param {AnyElement} element @param {string} tag @param {Line} line @param {CSSStyleDeclaration | null} style
   */
  function visitGroup(element, tag, line, style) {
    endLine();
    addLine(line);
    const outer = indent, start = linesAdded, wasInRow = inRow, wasInName = inName, wasTall = isTall;
    indent += '\t';
    [owner, ownerRole, ownerFlags] = [null, 'text', NO_FLAGS];
    [inRow, inName, isTall] = [false, null, !whole && element.scrollHeight > height];
    visitChildren(element, tag, style);
    endLine();
    [indent, inRow, inName, isTall] = [outer, wasInRow, wasInName, wasTall];
    if (linesAdded > start || element.scrollTop) return true; // An area that was scrolled to a blank part is still there.
    lines.pop();
    lastLine = null;
    linesAdded--;
    return false;
  }

  /**
   * A menu that is closed shows only its icon, which opens it.
   * @param {AnyElement} element @param {string} tag @param {string} role @param {CSSStyleDeclaration} style
   */
  function visitRoleGroup(element, tag, role, style) {
    if (visitGroup(element, tag, lineOf(element, role, givenName(element)), style) || !isVisible(element)) return;
    if (!isClickable(element, style) && !matches(element, '[aria-haspopup], [aria-expanded]')) return;
    addLine({ ...controlOf(element, tag, role, false), flags: flagsOf(element, tag, 'generic') });
  }

  /**
   * Words for how an area scrolls, or '' if it does not.
   * @param {AnyElement} element @param {string} tag @param {string} overflow
   */
  function scrollingOf(element, tag, overflow) {
    if (overflow === 'visible') return '';
    const byWheel = wheeled.has(element) && element.clientHeight >= SMALLEST_LIST && !matches(element, ':has(th):not(:has(td))');
    if (!byWheel && !scrolls(overflow)) return '';
    if (tag === 'pre' && element.scrollHeight <= element.clientHeight + 1) return '';
    const position = scrollPosition(element);
    if (scrolls(overflow) && !position) return '';
    if (whole && !gaps.has('rows') && (!position || hasRoomForMore(element))) gaps.add('rows');
    return position || 'by the wheel';
  }

  /** @param {AnyElement} element @param {string} tag */
  function visitFrame(element, tag) {
    const box = boxOf(element);
    if (box.width < 2 || box.height < 2 || !(whole || reachesScreen(element, width, height))) return;
    endLine();
    addLine(lineOf(element, 'iframe', nameOf(element, tag, 'iframe')));
    endPart(frameIds.get(element) ?? null);
  }

  /** @param {AnyElement} element @param {string} tag @param {string} role @param {boolean} block @param {AnyNode} [part] What the index is for. */
  function visitControl(element, tag, role, block, part) {
    if (block && !inRow) endLine();
    const control = controlOf(element, tag, role, urls, uncut);
    if (whole && role === 'textbox' && editorOf(element)) gaps.add('editor');
    // A grid may explain each of its cells in the same words.
    if (inRow && !uncut && !records && control.name.length > LEGEND && role !== 'link') {
      if (legends.has(control.name)) control.name = `${control.name.slice(0, LEGEND / 3).toWellFormed()}…`;
      else legends.add(control.name);
    }
    addControl(part ? { ...control, index: indexOf(part) } : control);
    if (!FIELDS.has(tag) && (rootOf(element) || (firstElementOf(element) && (role === 'generic' || element.querySelector(NESTED_CONTROLS))))) {
      visitNameParts(element, tag);
    }
    if (block && !inRow) endLine();
  }

  /**
   * A label stands for its control where a page hides the real one and draws its own.
   * @param {AnyElement} label @param {boolean} block
   */
  function visitLabel(label, block) {
    const control = label.control;
    if (!control) return false;
    const isDrawn = control.checkVisibility({ visibilityProperty: true }) && attributeOf(control, 'aria-hidden') !== 'true' && (whole || inRow || reachesScreen(control, width, height));
    if (isDrawn ? givenName(control) || givenName(label) : !/^(checkbox|radio|file)$/.test(control.type)) return false;
    if (block && !inRow) endLine();
    if (!isDrawn) addControl(controlOf(control, 'input', roleOf(control, 'input'), urls));
    visitNameParts(label, 'label');
    if (block && !inRow) endLine();
    return true;
  }

  /** @param {AnyNode} node @param {CSSStyleDeclaration | null} outer The parent's style, if its text is shown. @returns {unknown} */
  function visit(node, outer) {
    const type = typeOf(node);
    if (type === 3) return outer && !inName && visitText(node, outer);
    if (type !== 1 || size > MAX_CHARACTERS) return;
    const tag = tagOf(node);
    if (NOT_RENDERED.has(tag)) return;
    const style = getComputedStyle(node), display = style.display;
    if (display === 'none') return;
    if (display === '') return suspect(parentOf(node)); // No slot shows this node, so its parent may have a closed root.
    const inline = isInline(display);
    if (!whole && !inRow && (!inline || isTall) && !isOnScreen(node, inline ? Infinity : width)) {
      // What is on either side of it must not be joined into a line that the page does not have.
      if (!inline || tag === 'br' || (firstElementOf(node) && !isInline(getComputedStyle(firstElementOf(node)).display))) return endLine();
      if (boxOf(node).height) return markOmission();
    }
    const plain = !hasAttributes(node) && !(tag === 'body' && node.isContentEditable);
    if (!plain && attributeOf(node, 'aria-hidden') === 'true') return;
    const shown = style.visibility === 'visible', own = shown ? style : null;
    const role = plain && !FIELDS.has(tag) && tag !== 'a' ? TAG_ROLES.get(tag) : roleOf(node, tag);
    const block = !inline || tag === 'br', overflow = block ? style.overflowY : 'visible';
    if (HOSTS.has(tag) ? !firstChildOf(node) || (block && blocksSeen++ < BLOCKS_SUSPECTED) : tag.includes('-')) {
      if (!rootOf(node)) suspect(node);
    }
    const isCell = inRow && (display === 'table-cell' || (!plain && /cell|header/.test(attributeOf(node, 'role') ?? '')));
    if (isCell) text += '|'.repeat(placesBefore(node) + Number(node.previousElementSibling !== null));

    if (role === 'iframe' || frameIds.has(node)) return shown && visitFrame(node, tag);
    if (role !== undefined && shown) {
      if (whole && !plain && !gaps.has('rows') && lacksSiblings(node)) gaps.add('rows');
      if (CONTROLS.has(role) || tag === 'select' || GAUGES.has(role)) return visitControl(node, tag, role, block);
      if (GROUPS.has(role)) return visitRoleGroup(node, tag, role, style);
    }
    const held = !plain && TABLES.has(role ?? tag) && rowsHeld(node);
    if (held) {
      if (whole) gaps.add('rows');
      const name = [givenName(node), held, scrollingOf(node, tag, style.overflowY)].filter(Boolean).join(', ');
      return visitGroup(node, tag, lineOf(node, role ?? tag, name), own);
    }
    const sort = !plain && (tag === 'th' || role === 'columnheader') ? attributeOf(node, 'aria-sort') : null;
    if (sort !== null && shown && !node.querySelector('a[href], button, [role=button]')) return visitControl(node, tag, 'columnheader', block, titleIn(node));
    if (SORTED.has(sort)) text += `(${SORTED.get(sort)}) `;
    if (tag === 'label' && shown && visitLabel(node, block)) return;
    const clickable = shown && tag !== 'body' && tag !== 'form' && tag !== 'label' && isClickable(node, style) && !isHandleOrLayer(node, style);
    if (role === 'img' || MEDIA.has(tag) || (tag === 'svg' && nameOf(node, tag, 'img'))) {
      const picture = shown && !inName && (clickable || tag !== 'img' || nameOf(node, tag, role) || isUndescribed(node));
      const isCanvas = picture && tag === 'canvas' && boxOf(node).width * boxOf(node).height >= LARGE_CANVAS;
      const flags = [...(clickable ? ['clickable'] : []), ...(isCanvas ? ['canvas: a screenshot shows it'] : [])];
      if (isCanvas && whole) gaps.add('canvas');
      if (picture) addControl({ ...controlOf(node, tag, role ?? (tag === 'svg' ? 'img' : tag), false), flags });
      if (tag === 'img' && node.useMap) for (const area of areasOf(node)) addControl(controlOf(area, 'area', 'link', urls));
      if (tag !== 'svg') return;
    } else {
      const scrolling = block && tag !== 'body' && scrollingOf(node, tag, overflow);
      if (scrolling && (visitGroup(node, tag, lineOf(node, 'region', scrolling, ['scrollable']), own) || !clickable)) return;
      if (clickable && role !== 'row' && isLeaf(node, block && (isCell || !inRow)) && isVisible(node) && !repeats(node, inName)) return visitControl(node, tag, 'generic', block);
    }

    if (block && !plain && style.contentVisibility === 'hidden') return;
    const wasInCode = inCode, wasTall = isTall;
    inCode ||= CODE.has(tag);
    if (block && !inRow) {
      isTall = !whole && role !== 'row' && (boxOf(node).height > height || tag === 'body');
      const vanishes = !plain && !isUnseen && (style.opacity === '0' || (overflow === 'hidden' && tag !== 'body' && boxOf(node).height < 1));
      if (vanishes) endLine();
      isUnseen ||= vanishes;
      visitBlock(node, tag, role, clickable, own);
      isUnseen &&= !vanishes;
    } else {
      const strike = STRUCK.has(tag) && shown && !inName && !style.fontFamily.includes('monospace') ? '~~' : '';
      text += block && !isCell ? ' ' : strike;
      visitChildren(node, tag, own);
      text += strike;
    }
    inCode = wasInCode;
    isTall = wasTall;
  }

  /** @param {AnyElement} node @param {string} tag @param {string} role @param {boolean} clickable @param {CSSStyleDeclaration | null} style */
  function visitBlock(node, tag, role, clickable, style) {
    endLine();
    if (tag === 'br') return;
    if (ownerRole === 'text' || clickable || LINE_ROLES.has(role)) {
      owner = node;
      ownerRole = LINE_ROLES.has(role) ? role : 'text';
      ownerFlags = clickable && role ? flagsOf(node, tag, 'generic') : NO_FLAGS;
    }
    // A row that holds tables, headings or frames is page layout, so it is not joined into one line.
    inRow = role === 'row' && !node.querySelector('table, h1, h2, h3, iframe');
    if (tag === 'details' && !node.open) {
      const summary = node.querySelector(':scope > summary');
      if (summary) visit(summary, style);
    } else visitChildren(node, tag, style);
    inRow = false;
    endLine(node);
    if (owner === node) {
      owner = null;
      ownerRole = 'text';
      ownerFlags = NO_FLAGS;
    }
  }

  const tops = sectionAt(within);
  if (isPdf()) return { title: pageTitle(), isPdf: true, top: indexOf(tops[0]) };
  for (const top of tops) visit(top, null);
  endLine();
  endPart(null);
  const position = whole || !document.scrollingElement ? '' : scrollPosition(document.scrollingElement);
  if (size >= MAX_CHARACTERS) gaps.add('cut');
  // Measuring is slow, and a page that is dense with text keeps no room for rows.
  const { scrollingElement } = document, isSparse = whole && within === null && scrollingElement && size < scrollingElement.scrollHeight * DENSE_TEXT;
  if (isSparse && hasRoomForMore(scrollingElement)) gaps.add('rows');
  const further = !whole && isSmall ? [namesOutOfSight(width, height).join(' / '), ...namesBehindTabs().map(names => `in the tab ${names}`)].filter(Boolean) : [];
  return { title: pageTitle(), parts, position, further, gaps: [...gaps], isSmall, hasSuspects: suspects.length > 0 };
}

/** @param {string | undefined} letter */
const isDigit = letter => letter >= '0' && letter <= '9';

/** A picture of some size that does not say that it is decoration, such as a code to copy. @param {AnyElement} image */
const isUndescribed = image => attributeOf(image, 'alt') === null && boxOf(image).width >= 60 && boxOf(image).height >= 24;

/** @param {string} display */
const isInline = display => display.startsWith('inline') || display === 'contents' || display.startsWith('ruby');

/** A header sorts when its words are clicked. The rest of it may be a handle or a menu. @param {AnyElement} header */
const titleIn = header => descendantsOf(header).find(each => hasOwnText(each) && isVisible(each) && !hasOwnText(header));

/**
 * Whether an element only repeats the control around it, as the link inside a tab does.
 * @param {AnyElement} element @param {AnyElement} control
 */
const repeats = (element, control) => control !== null && !rootOf(control) && matches(element, NESTED_CONTROLS) && wrapsOneControl(control);

/**
 * Whether a clickable element is one thing, and not a card or a list that listens for its children.
 * @param {AnyElement} element @param {boolean} block
 */
function isLeaf(element, block) {
  if (!firstElementOf(element)) return true;
  if (element.querySelector(NESTED_CONTROLS) || element.textContent.length > 300) return false;
  if (element instanceof SVGElement) return element.childElementCount < 3 || !element.textContent.trim();
  return !block || [...element.children].every(child => getComputedStyle(child).display.startsWith('inline') && !FIELDS.has(tagOf(child)));
}

/** @param {AnyElement} image */
const areasOf = image => /** @type {Document | ShadowRoot} */ (image.getRootNode()).querySelectorAll(`map[name="${CSS.escape(image.useMap.slice(1))}"] area[href]`);
