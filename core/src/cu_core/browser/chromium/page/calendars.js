// Date fields that a page draws for itself: a row of parts, or a calendar that opens.
import { fieldsIn } from './captions.js';
import { isDisabled } from './controls.js';
import { attributeOf, boxOf, descendantsOf, firstElementOf, isVisible, isWithin, matches, tagOf, tidy } from './dom.js';
import { usable } from './fields.js';
import { indexOf } from './indexes.js';
import { givenName } from './names.js';
import { refreshStyles } from './styles.js';
import { outwards } from './widgets.js';

const SHORTEST_MONTH = 28;
const CALENDAR_LEVELS = 6;
const DATE_PARTS = ['year', 'month', 'day'];

/** For a field with a part for each of the year, the month and the day: their indexes. @param {number} index */
export function dateParts(index) {
  refreshStyles();
  for (const box of outwards(usable(index)).take(3)) {
    const fields = fieldsIn(box), wordsFor = (/** @type {AnyElement} */ each) => `${givenName(each)} ${attributeOf(each, 'data-type')} ${attributeOf(each, 'name')} ${each.labels?.[0]?.textContent}`;
    const parts = DATE_PARTS.map(part => fields.filter(each => new RegExp(`(?<![a-z])${part}(?![a-z])`, 'i').test(wordsFor(each))));
    if (parts.every(found => found.length === 1) && new Set(parts.flat()).size === 3) return parts.map(([field]) => indexOf(field));
  }
  return null;
}

/** What the field says of how to write a date, and whether it can be typed in. @param {number} index */
export function dateHint(index) {
  const field = usable(index);
  return { pattern: attributeOf(field, 'placeholder') ?? '', isTyped: tagOf(field) === 'input' && !field.readOnly };
}

/** For each month, its names in the page's language and in English. */
export function monthNames() {
  const language = document.documentElement.lang, languages = [...(/^[a-z]{2,3}(-[a-z]{2})?$/i.test(language) ? [language] : []), 'en'];
  const formats = languages.flatMap(each => /** @type {const} */ (['long', 'short']).map(month => new Intl.DateTimeFormat(each, { month })));
  return Array.from({ length: 12 }, (_, month) => formats.map(format => format.format(new Date(2001, month, 1)).toLowerCase().replace(/\.$/, '')));
}

/** Each run of the numbers from 1 to a month's end. @returns {AnyElement[][]} */
function monthsOfDays() {
  /** @type {AnyElement[][]} */
  const runs = [[]];
  for (const each of descendantsOf(document)) {
    const text = firstElementOf(each) ? '' : each.textContent.trim();
    if (!/^\d\d?$/.test(text) || tagOf(each) === 'option' || !isVisible(each)) continue;
    if (Number(text) === 1) runs.push([each]);
    else if (Number(text) === runs.at(-1).length + 1) runs.at(-1).push(each);
  }
  return runs.filter(run => run.length >= SHORTEST_MONTH);
}

/** What stands above a month's days. @param {AnyElement} box @param {AnyElement} first */
function captionIn(box, first) {
  const above = descendantsOf(box).filter(each => isVisible(each) && boxOf(each).bottom <= boxOf(first).top + 1 && tagOf(each) !== 'option');
  const own = (/** @type {AnyElement} */ each) => (tagOf(each) === 'select' ? each.selectedOptions[0]?.label : tagOf(each) === 'input' ? each.value
    : [...each.childNodes].map(node => (node instanceof Text ? node.data : '')).join(''));
  return { above, text: tidy(above.map(own).join(' ')).toLowerCase() };
}

/** The months that are shown, counted from the year 0, each with its days and what stands above them. */
function calendarsShown() {
  const names = monthNames();
  return monthsOfDays().flatMap(days => {
    const grid = outwards(days[0]).find(each => isWithin(days.at(-1), each));
    for (const box of outwards(grid).take(CALENDAR_LEVELS)) {
      const { above, text } = captionIn(box, days[0]), year = /(?<!\d)[12]\d{3}(?!\d)/.exec(text);
      const month = names.findIndex(forms => forms.some(form => new RegExp(`(?<![\\p{L}\\d])${form}(?![\\p{L}\\d])`, 'u').test(text)));
      if (year && month >= 0) return [{ month: Number(year[0]) * 12 + month, days, above, box }];
    }
    return [];
  });
}

/** @param {{box: AnyElement}} calendar */
const isOpened = ({ box }) => outwards(box).some(each => /absolute|fixed/.test(getComputedStyle(each).position)) && box.checkVisibility({ opacityProperty: true });

/**
 * The next thing to do to pick a date in the calendar that is open: its day, or else what may turn the months.
 * @param {number} year @param {number} month From 1. @param {number} day
 */
export function calendarStep(year, month, day) {
  refreshStyles();
  const wanted = year * 12 + month - 1, all = calendarsShown(), floating = all.filter(isOpened);
  const shown = floating.length ? floating : all, here = shown.find(each => each.month === wanted);
  if (!shown.length) return null;
  if (here) return { away: 0, day: here.days[day - 1] && !isDisabled(here.days[day - 1]) ? indexOf(here.days[day - 1]) : null };
  const away = wanted - shown[0].month, way = away > 0 ? /next|forward|right|later|[›»>→]/i : /prev|back|left|earlier|[‹«<←]/i;
  const says = (/** @type {AnyElement} */ each) => [givenName(each), attributeOf(each, 'title'), attributeOf(each, 'class'), each.textContent.length < 12 && each.textContent].join(' ');
  const around = shown.flatMap(({ above, box }) => [...above, ...descendantsOf(box.parentElement).filter(each => matches(each, 'button') && isVisible(each))]);
  const turners = [...new Set(around)].filter(each => way.test(says(each)) && !isDisabled(each) && boxOf(each).width < 100 && !/^\d+$/.test(each.textContent.trim()));
  return { away, turners: turners.filter(each => !turners.some(other => other !== each && isWithin(each, other))).map(each => indexOf(each)) };
}

/** Whether one has opened over the page. */
export const isCalendarShown = () => calendarsShown().some(isOpened);

/** What a date field shows. @param {number} index */
export const dateShown = index => (tagOf(usable(index)) === 'input' ? usable(index).value : usable(index).innerText);

/** A plain text field takes a date as any other text. @param {number} index */
export function mayHaveCalendar(index) {
  const field = usable(index), marks = outwards(field).take(3).flatMap(each => ['class', 'placeholder', 'aria-haspopup'].map(name => attributeOf(each, name) ?? '')).toArray();
  return field.readOnly === true || /date|pick|calendar|dialog|grid|yy|jjjj|aaaa/i.test(marks.join(' '));
}

/** @param {number} index */
export const isSpinner = index => attributeOf(usable(index), 'role') === 'spinbutton' && tagOf(usable(index)) !== 'input';
/** @param {number} index */
export const spinnerValue = index => usable(index).ariaValueNow ?? usable(index).textContent;
