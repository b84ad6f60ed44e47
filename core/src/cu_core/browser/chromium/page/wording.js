// Tells the words that name a thing from those that follow its state: counts, clocks, prices and toggles.
import { tidy } from './dom.js';
import { words } from './names.js';

const MAX_COMPARED = 200;
const NUMBER = String.raw`(?<![\p{L}\d#_./:-])[-+−]?\d+(?:[.,]\d+){0,2}`;
const ENDS = String.raw`(?![\p{L}\d_/-]|[.:]\d)`;
const MEASURES = new RegExp([
  String.raw`\d+:\d\d(?::\d\d)?(?:\.\d+)?(?: ?[AaPp][Mm]\b)?`,
  String.raw`[-+−]?\p{Sc} ?\d[\d.,]*|\d[\d.,]* ?[\p{Sc}%]`,
  String.raw`\(\d+\)|(?<=: )\d+${ENDS}|\d+ ?(?:of|/) ?\d+${ENDS}`,
  String.raw`\b(?:just now|an? \p{Ll}+ ago)\b`,
  String.raw`${NUMBER}(?: \p{Ll}+| ?(?:[kKMG]i?B?|ms|[smhd]))(?: ago)?${ENDS}`,
  String.raw`(?<![\p{L}\d#_.-])[-+−]?\d[\d,]*\.\d+${ENDS}`,
].join('|'), 'gu');
const NAMES_BY_NUMBER = String.raw`(?:#|\b(?:order|invoice|ticket|issue|id|no\.|item|row|record|user|task|job|file|message|account) )`;
const NUMBERED = new RegExp(`${NAMES_BY_NUMBER}\\d`, 'iu');
const COUNTS = new RegExp(`(?<!${NAMES_BY_NUMBER})${NUMBER}${ENDS}`, 'giu');
/** A label may move within one of these. Any other change that the agent did not cause makes it another label. */
const STATE_FAMILIES = [
  'play playing pause paused resume replay stop stopped start started starting stopping running restart idle',
  'show hide more less fewer expand collapse open close opened closed',
  'on off enable disable enabled disabled active inactive activate deactivate yes no',
  'online offline away busy connect disconnect connected disconnected connecting',
  'pending queued waiting loading processing running done complete completed failed ready todo new',
  'light dark', 'asc desc ascending descending',
].map(words);

/**
 * A text three times: without any count or measure, without measures, and as it is.
 * @param {string} written
 */
export function formsOf(written) {
  const text = tidy(written).slice(0, MAX_COMPARED);
  const steady = text.replace(MEASURES, '~');
  return [steady.replace(COUNTS, '~'), steady, text];
}

/** @param {string} text @returns {string[]} */
const wordsIn = text => text.toLowerCase().match(/[\p{L}\d]+/gu) ?? [];
/** As in "Order 17". @param {string} text */
export const isNumbered = text => NUMBERED.test(text);
/** As in "Row 2" or "#2", which stay where they are when the rows move. @param {string} text */
export const mayBePlace = text => /^(?:row |line |#)?\d\d?\.?$/i.test(text);
/** @param {string} label */
export const decidesFate = label => /^\s*(?:delete|remove|reject|decline|approve|accept|archive|ban|block|refund)\b/i.test(label);
/** @param {string} label */
export const turnsPages = label => /\b(?:next|prev|previous|back|forward|continue|earlier|later|today)\b|^[<>‹›«»←→◀▶]+$/i.test(label);
/** @param {string} text */
export const isOnlyState = text => wordsIn(text).every(word => STATE_FAMILIES.some(family => family.has(word)));

/** @param {string} word */
const stemOf = word => word.replace(/^un(?=...)/, '').replace(/(?<=...)(?:ing|ed|e)$/, '').replace(/(.)\1$/, '$1').replace(/y$/, 'i');

/**
 * Whether two labels are states of one control, as "Play" and "Pause" or "Follow Ada" and "Unfollow Ada" are.
 * @param {string} one @param {string} other
 */
export function areStatesOfOne(one, other) {
  const [these, those] = [one, other].map(text => wordsIn(formsOf(text)[0]));
  const [gone, come] = [these.filter(word => !those.includes(word)), those.filter(word => !these.includes(word))];
  /** @param {string} word @param {string} next */
  const follows = (word, next) => (/^\p{L}+$/u.test(word) && stemOf(word) === stemOf(next)) || STATE_FAMILIES.some(family => family.has(word) && family.has(next));
  return gone.length > 0 && gone.length === come.length && gone.every(word => come.some(next => follows(word, next)));
}

/**
 * Whether two labels do one thing to different objects, as "Delete Ada" and "Delete Bo" do. "Theme: dark" has no object.
 * @param {string} one @param {string} other
 */
export function sharesVerb(one, other) {
  if (other.includes(': ') || other.startsWith(one)) return false;
  const [these, those] = [one, other].map(text => wordsIn(formsOf(text)[0]));
  return these[0] === those[0] || (these.length === those.length && these.at(-1) === those.at(-1));
}
