// The part of a page that an element stands for. A heading stands for all that is under it.
import { matches, nextElementOf, parentOf, tagOf } from './dom.js';
import { elementAt } from './indexes.js';

export const HEADING = 'h1, h2, h3, h4, h5, h6, [role=heading]';

/** @param {AnyElement} heading */
const levelOf = heading => Number(heading.ariaLevel ?? (/^h\d$/.test(tagOf(heading)) ? tagOf(heading)[1] : 2));

/** The element or, for a heading, its box and what follows that, up to the next heading of its rank. @param {AnyElement} element */
export function sectionOf(element) {
  const heading = element.closest(HEADING);
  if (!heading) return [element];
  const ends = (/** @type {AnyElement} */ each) => [each, each.firstElementChild].some(first => first && matches(first, HEADING) && levelOf(first) <= levelOf(heading));
  for (let box = /** @type {AnyElement} */ (heading); box && tagOf(box) !== 'body'; box = parentOf(box)) {
    const section = [box];
    for (let next = nextElementOf(box); next && !ends(next); next = nextElementOf(next)) section.push(next);
    // What is beside it in its own bar, such as a link to itself, is not what it heads.
    const isUnder = (/** @type {AnyElement} */ each) => each.getBoundingClientRect().bottom > heading.getBoundingClientRect().bottom + 20;
    if (section.some(isUnder)) return section;
  }
  return [heading];
}

/** @param {number | null} index @returns {AnyElement[]} */
export const sectionAt = index => (index === null ? [document.body ?? document.documentElement].filter(Boolean) : sectionOf(elementAt(index)));
