// Renders a document as indexed lines in one pass. Inline text is merged, and a table row is one line.
import { NO_FLAGS, controlOf, flagsOf, wordsFor } from './controls.js';
import { HOSTS, attributeOf, boxOf, firstChildOf, firstElementOf, frameIds, hasAttributes, isVisible, matches, nextElementOf, nextOf, oneLine, pageTitle, parentOf, rootOf, suspect, suspects, tagOf, tidy, typeOf } from './dom.js';
import { indexOf } from './indexes.js';
import { CONTROLS, FIELDS, NOT_RENDERED, TAG_ROLES, givenName, nameOf, roleOf, words } from './names.js';
import { isClickable, refreshStyles, styles } from './styles.js';
import { wrapsOneControl } from './targets.js';

const LINE_ROLES = words('heading row listitem status');
const GROUPS = words('dialog alertdialog alert navigation menu menubar tablist listbox tree radiogroup');
const GAUGES = words('progressbar meter');
const MEDIA = words('video audio');
export const NESTED_CONTROLS = 'a[href], button, input, select, textarea, iframe, [role], [onclick]';
export const MAX_CHARACTERS = 8e6;
const SMALL_DOCUMENT = 5000;
const BLOCKS_SUSPECTED = 200;
/** @param {string} overflow */
export const scrolls = overflow => overflow === 'auto' || overflow === 'scroll';

/**
 * Whether any of an element is in the viewport. Fixed and overflowing descendants can be although it is not.
 * @param {AnyElement} element @param {number} width @param {number} height
 */
function reachesScreen(element, width, height) {
  const box = boxOf(element);
  if ((box.bottom > 0 && box.top < height && box.right > 0 && box.left < width) || element instanceof HTMLSlotElement) return true;
  const root = rootOf(element);
  for (let child = root ? root.firstElementChild : firstElementOf(element); child; child = nextElementOf(child)) {
    if (reachesScreen(child, width, height)) return true;
  }
  return false;
}

/** @param {AnyElement} element */
function scrollPosition(element) {
  /** @param {number} before @param {number} size @param {number} total @param {string} first @param {string} second */
  const say = (before, size, total, first, second) => {
    const screens = (/** @type {number} */ pixels) => Math.ceil((pixels / Math.max(size, 1)) * 10) / 10, after = total - size - before;
    return before >= 1 || after >= 2 ? `${screens(before)} screens ${first}, ${screens(after < 2 ? 0 : after)} ${second}` : '';
  };
  return [
    say(Math.abs(element.scrollTop), element.clientHeight, element.scrollHeight, 'above', 'below'),
    say(Math.abs(element.scrollLeft), element.clientWidth, element.scrollWidth, 'left', 'right'),
  ].filter(Boolean).join('; ');
}

/**
 * Gives the document in parts, each of which ends with the line of a frame. With `records`, lines are objects.
 * @param {ReadOptions} options
 */
export function readDocument({ whole, urls, records, depth }) {
  /** Each part's lines, the frame that follows them, and that frame's depth. @type {[unknown, string, number][]} */
  const parts = [];
  const width = innerWidth, height = innerHeight;
  const isSmall = document.getElementsByTagName('*').length <= SMALL_DOCUMENT;
  refreshStyles(whole && !isSmall);
  /** @type {(string | Line & {depth: number})[]} */
  let lines = [];
  let indent = '\t'.repeat(depth), size = 0, blocksSeen = 0, linesAdded = 0;
  // The line being built.
  let text = '', ownerRole = 'text', ownerFlags = NO_FLAGS, hasWords = false, keepSpaces = false, inRow = false;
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
    const line = records ? { ...item, depth: indent.length + deeper } : indent + wordsFor(item);
    size += records ? item.name.length + 100 : /** @type {string} */ (line).length;
    linesAdded++;
    lines.push(line);
  }

  /** @param {AnyNode} node @param {string} role @param {string} name */
  const lineOf = (node, role, name, flags = NO_FLAGS) => ({ index: indexOf(node), role, flags, name, value: '', more: '' });

  /** @param {AnyElement} [ended] The block that ends here. One that goes on holds more than this line. */
  function endLine(ended) {
    if (hasWords || (controls.length && (ownerRole === 'row' || ownerRole === 'heading'))) {
      const shown = (keepSpaces ? oneLine(text).trim() : tidy(text)).slice(0, MAX_CHARACTERS);
      const isOwners = owner && (owner === ended || ownerRole !== 'text');
      addLine(lineOf(isOwners ? owner : firstNode, ownerRole, shown, ownerFlags));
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
    hasWords = keepSpaces = false;
  }

  /** @param {string} frame */
  function endPart(frame) {
    parts.push([records ? lines : lines.join('\n').toWellFormed(), frame, indent.length + 1]);
    lines = [];
  }

  /** @param {Line} control */
  function addControl(control) {
    text += records ? control.name : `[${wordsFor(control)}]`;
    controls.push(control);
  }

  /** @param {AnyElement} element @param {string} tag @param {boolean} showText @param {boolean} keepLines */
  function visitChildren(element, tag, showText, keepLines) {
    const root = rootOf(element), slotted = tag === 'slot' ? element.assignedNodes() : null;
    if (root) styles.sawShadow = true;
    if (slotted?.length) for (const child of /** @type {AnyNode[]} */ (slotted)) visit(child, showText, keepLines);
    else for (let child = firstChildOf(root ?? element); child; child = nextOf(child)) visit(child, showText, keepLines);
  }

  /**
   * Words that are already a control's name are not printed again, but controls among them are.
   * @param {AnyElement} element @param {string} tag
   */
  function visitNameParts(element, tag) {
    const outer = inName;
    inName = element;
    visitChildren(element, tag, false, false);
    inName = outer;
  }

  /** @param {AnyElement} element @param {string} tag @param {Line} line @param {boolean} shown */
  function visitGroup(element, tag, line, shown) {
    endLine();
    addLine(line);
    const outer = indent, start = linesAdded, wasInRow = inRow, wasInName = inName;
    indent += '\t';
    [owner, ownerRole, ownerFlags] = [null, 'text', NO_FLAGS];
    [inRow, inName] = [false, null];
    visitChildren(element, tag, shown, false);
    endLine();
    [indent, inRow, inName] = [outer, wasInRow, wasInName];
    if (linesAdded === start) {
      lines.pop();
      linesAdded--;
    }
  }

  /** @param {AnyElement} element @param {string} tag */
  function visitFrame(element, tag) {
    const box = boxOf(element);
    if (box.width < 2 || box.height < 2 || !(whole || reachesScreen(element, width, height))) return;
    endLine();
    addLine(lineOf(element, 'iframe', nameOf(element, tag, 'iframe')));
    endPart(frameIds.get(element) ?? null);
  }

  /** @param {AnyElement} element @param {string} tag @param {string} role @param {boolean} block */
  function visitControl(element, tag, role, block) {
    if (block && !inRow) endLine();
    addControl(controlOf(element, tag, role, urls));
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
    const isDrawn = control.checkVisibility({ visibilityProperty: true });
    if (isDrawn ? givenName(control) || givenName(label) : !/^(checkbox|radio|file)$/.test(control.type)) return false;
    if (block && !inRow) endLine();
    if (!isDrawn) addControl(controlOf(control, 'input', roleOf(control, 'input'), urls));
    visitNameParts(label, 'label');
    if (block && !inRow) endLine();
    return true;
  }

  /** @param {AnyNode} node @param {boolean} showText @param {boolean} keepLines @returns {unknown} */
  function visit(node, showText, keepLines) {
    const type = typeOf(node);
    if (type === 3) {
      if (!showText || inName) return;
      const data = node.data;
      text += keepLines ? oneLine(data) : data;
      keepSpaces ||= keepLines;
      if (!hasWords && /\S/.test(data)) {
        hasWords = true;
        firstNode = node;
      }
      return;
    }
    if (type !== 1 || size > MAX_CHARACTERS) return;
    const tag = tagOf(node);
    if (NOT_RENDERED.has(tag)) return;
    const style = getComputedStyle(node), display = style.display;
    if (display === 'none') return;
    if (display === '') return suspect(parentOf(node)); // No slot shows this node, so its parent may have a closed root.
    const inline = display.startsWith('inline') || display === 'contents' || display.startsWith('ruby');
    if (!whole && !inline && !inRow && !reachesScreen(node, width, height)) return;
    const plain = !hasAttributes(node);
    if (!plain && attributeOf(node, 'aria-hidden') === 'true') return;
    const shown = style.visibility === 'visible';
    const role = plain && !FIELDS.has(tag) && tag !== 'a' ? TAG_ROLES.get(tag) : roleOf(node, tag);
    const block = !inline || tag === 'br';
    if (HOSTS.has(tag) ? !firstChildOf(node) || (block && blocksSeen++ < BLOCKS_SUSPECTED) : tag.includes('-')) {
      if (!rootOf(node)) suspect(node);
    }

    if (role === 'iframe' || frameIds.has(node)) return shown && visitFrame(node, tag);
    if (role !== undefined && shown) {
      if (CONTROLS.has(role) || tag === 'select' || GAUGES.has(role)) return visitControl(node, tag, role, block);
      if (GROUPS.has(role)) return visitGroup(node, tag, lineOf(node, role, givenName(node)), shown);
    }
    if (tag === 'label' && shown && visitLabel(node, block)) return;
    const clickable = shown && tag !== 'body' && tag !== 'form' && tag !== 'label' && isClickable(node, style);
    if (role === 'img' || MEDIA.has(tag) || (tag === 'svg' && nameOf(node, tag, 'img'))) {
      const picture = shown && !inName && (clickable || tag !== 'img' || nameOf(node, tag, role));
      if (picture) addControl({ ...controlOf(node, tag, role ?? (tag === 'svg' ? 'img' : tag), false), flags: clickable ? ['clickable'] : NO_FLAGS });
      if (tag === 'img' && node.useMap) for (const area of areasOf(node)) addControl(controlOf(area, 'area', 'link', urls));
      if (tag !== 'svg') return;
    } else if (block && tag !== 'body' && scrolls(style.overflowY) && tag !== 'pre' && scrollPosition(node)) {
      return visitGroup(node, tag, lineOf(node, 'region', scrollPosition(node), ['scrollable']), shown);
    } else if (clickable && role !== 'row' && isLeaf(node, block) && isVisible(node) && !repeats(node, inName)) {
      return visitControl(node, tag, 'generic', block);
    }

    const preformatted = keepLines || tag === 'pre';
    if (!block) return visitChildren(node, tag, shown, preformatted);
    if (!plain && style.contentVisibility === 'hidden') return;
    if (inRow) {
      const isCell = display === 'table-cell' || (!plain && /cell|header/.test(attributeOf(node, 'role') ?? ''));
      text += isCell && node.previousElementSibling ? '|' : ' ';
      return visitChildren(node, tag, shown, preformatted);
    }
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
      if (summary) visit(summary, shown, false);
    } else visitChildren(node, tag, shown, preformatted);
    inRow = false;
    endLine(node);
    if (owner === node) {
      owner = null;
      ownerRole = 'text';
      ownerFlags = NO_FLAGS;
    }
  }

  const top = document.body ?? document.documentElement;
  if (top) visit(top, true, false);
  endLine();
  endPart(null);
  const position = whole || !document.scrollingElement ? '' : scrollPosition(document.scrollingElement);
  return { title: pageTitle(), parts, position, isCut: size > MAX_CHARACTERS, isSmall, hasSuspects: suspects.length > 0 };
}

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
