// Whether a node is still what it was when it was read. Pages reuse nodes, so being in the page is not enough.
//
// A row is known by the steadiest thing that set it apart from its peers: a name before a number, and a number before
// a price. The rest of it may change freely, unless it takes over what a peer said.
import { isWithin, matches, typeOf } from './dom.js';
import { isUnchanged, sightingOf, standsInList, surroundingsOf, titleSightingOf } from './items.js';
import { areStatesOfOne, formsOf, isNumbered, isOnlyState, mayBePlace, sharesVerb, turnsPages } from './wording.js';

/** How well a fact names a thing, best first. */
const RANK = { name: 0, number: 1, label: 2, value: 3, measure: 4, state: 5 };
const SMALL_STEP = 5;
const MAX_PIECES_OF_A_LABEL = 4;
const HOLDS_OTHERS = `iframe, frame, canvas, video, audio, dialog, nav, ul, ol, table, tbody, [role$=dialog], [role=navigation], [role=menu],
  [role=menubar], [role=tablist], [role=listbox], [role=tree], [role=radiogroup], [role=grid], [role=list], [role=alert], [role=status]`;
const IS_FIELD = 'input:not([type=button], [type=submit], [type=checkbox], [type=radio]), textarea, select, [contenteditable], [role=textbox]';
const SHOWS_A_CHOICE = '[role=combobox], [aria-haspopup=listbox]';

// What changes after it was pressed or typed in is following its own state.
/** @type {WeakSet<EventTarget>} */
const pressed = new WeakSet(), typedIn = new WeakSet();
/** @type {EventTarget[]} */
let lastPressed = [];
/** @type {AnyElement} */
let lastTypedIn = null;
for (const type of ['pointerdown', 'keydown']) {
  addEventListener(type, event => (lastPressed = event.composedPath()).forEach(each => pressed.add(each)), true);
}
let lastTyped = '';
addEventListener('input', event => {
  typedIn.add((lastTypedIn = /** @type {AnyElement} */ (event.composedPath()[0])));
  lastTyped = lastTypedIn.value?.trim() || lastTyped;
}, true);
/** @param {string} text */
const echoesTyping = text => lastTyped !== '' && text.includes(lastTyped);

/** A page may move a slider by itself on a key, with no input event. @param {AnyElement | undefined} field */
const isBeingSlid = field => field?.type === 'range' && lastPressed.includes(field);

/** A custom select that was used. Its only words are its choice, which it shows beside its field. @param {Sighting} seen */
const isOneChoice = ({ node, pieces }) => pressed.has(node) && pieces.filter(piece => !piece.field).length === 1
  && !matches(node, 'tr, li, [role=row]') && node.querySelector('input[role=combobox]') !== null;

/** @param {Piece} piece @param {number} form @param {string} text */
function rankOf({ button, field, picture }, form, text) {
  if (field) return RANK.value;
  if (form === 2 || picture) return RANK.measure;
  if (isOnlyState(text)) return RANK.state;
  if (button) return RANK.label;
  return form === 0 && /\p{L}/u.test(text) && !isNumbered(text) ? RANK.name : RANK.number;
}

/** @param {Piece} piece */
const formsIn = piece => (piece.forms ??= formsOf(piece.text));

/** All that a sighting says, the best names first. @param {Sighting} seen */
function factsOf(seen) {
  return (seen.facts ??= seen.pieces.flatMap((piece, place) => formsIn(piece)
    .map((text, form) => ({ piece, place, form, text, rank: rankOf(piece, form, text) }))
    .filter(({ form, text }) => !form || text !== piece.forms[form - 1])).sort((one, other) => one.rank - other.rank));
}

/** The peers of a sighting that said the same. @param {Sighting} seen @param {Fact} fact */
function othersWith(seen, { text }) {
  const { peers } = seen;
  if (!peers.byText) {
    peers.byText = new Map();
    for (const peer of peers.all) {
      for (const each of factsOf(peer)) peers.byText.set(each.text, (peers.byText.get(each.text) ?? new Set()).add(peer));
    }
  }
  const holders = peers.byText.get(text) ?? new Set();
  return { holders, count: holders.size - Number(holders.has(seen)) };
}

/** The fewest facts that set a sighting apart from its peers. @param {Sighting} seen */
function namesOf(seen) {
  const facts = factsOf(seen), unique = facts.filter(fact => fact.rank < RANK.measure && !othersWith(seen, fact).count);
  if (unique.length || !facts.length) return unique.slice(0, unique.length && mayBePlace(unique[0].text) ? 2 : 1);
  const names = [facts[0]];
  let alike = [...othersWith(seen, facts[0]).holders];
  for (const fact of facts.filter(({ rank, piece }) => rank < RANK.measure || (rank === RANK.measure && !piece.button))) {
    const { holders } = othersWith(seen, fact), left = alike.filter(peer => holders.has(peer));
    if (left.length < alike.length) names.push(fact);
    alike = left;
  }
  return names;
}

/** @param {Sighting} seen */
const wholeText = seen => (seen.text ??= seen.pieces.map(piece => piece.text).join('').replace(/\s/g, ''));
/** @param {Sighting} seen @param {Fact} fact */
const says = (seen, { form, text }) => seen.pieces.some(piece => formsIn(piece)[form] === text);

/** What may have taken a piece's place. @param {Sighting} then @param {Sighting} now @param {number} place */
function successorsOf(then, now, place) {
  if (then.pieces.length === now.pieces.length) return [now.pieces[place]];
  return now.pieces.filter(piece => piece.text === then.pieces[place].text || !then.pieces.some(old => old.text === piece.text));
}

/** @param {Sighting} then @param {Sighting} now @param {Fact} fact */
const isKept = (then, now, { place, form, text }) => successorsOf(then, now, place).some(piece => formsIn(piece)[form] === text);

/** @param {Sighting} then @param {Sighting} now @param {Fact} fact */
function followsOwnState(then, now, { piece: old, place, rank }) {
  const { button, field, picture } = old, text = formsIn(old)[2];
  if (field) return typedIn.has(field) || isBeingSlid(field) || !now.pieces.some(piece => piece.field === field);
  if (picture) return matches(picture, ':not(:not(:hover))');
  const next = successorsOf(then, now, place).map(piece => formsIn(piece)[2]);
  if (isWithin(lastTypedIn, then.node) && (!next.length || next.some(echoesTyping))) return true;
  if (isOneChoice(then)) return true;
  if ((button || rank === RANK.state) && next.some(each => areStatesOfOne(text, each))) return true;
  if (!button) return false;
  if (matches(button, SHOWS_A_CHOICE)) return true;
  // "Delete Ada" that becomes "Delete Bo" is no toggle, and nor is a button whose neighbours changed with it.
  const keepsItsVerb = next.some(each => sharesVerb(text, each));
  return pressed.has(button) && !keepsItsVerb
    && then.peers.all.every(peer => peer === then || (peer.node.isConnected && wholeText(sightingOf(peer.node)) === wholeText(peer)));
}

/** Whether it now says what only one peer did, which that peer no longer does. @param {Sighting} then @param {Sighting} now @param {number} worst */
function tookFromPeer(then, now, worst) {
  return factsOf(now).some(fact => {
    if (fact.rank > worst || says(then, fact) || (fact.piece.field && fact.piece.field === lastTypedIn && lastPressed.includes(lastTypedIn)) || isBeingSlid(fact.piece.field)) return false;
    const { holders, count } = othersWith(then, fact), [peer] = holders;
    return count === 1 && !(peer.node.isConnected && says(sightingOf(peer.node), fact));
  });
}

/** A number that leads a row or follows "Order" names it, though a rank or a count of votes may move a little. @param {Sighting} then @param {Sighting} now */
function hasAnotherNumber(then, now) {
  /** @param {string} text */
  const numberIn = text => Number(text.match(/\d+/)?.[0]);
  return factsOf(then).some(fact => fact.rank === RANK.number && (isNumbered(fact.text) || (fact.place === 0 && then.pieces.length > 1))
    && /\d/.test(fact.text) && !isKept(then, now, fact)
    && !successorsOf(then, now, fact.place).some(({ text }) => Math.abs(numberIn(text) - numberIn(fact.text)) <= (isNumbered(text) && numberIn(text) > 99 ? 0 : SMALL_STEP)));
}

/** @param {Sighting} then @param {Sighting} now */
function isSameThing(then, now) {
  if (then.key && now.key && then.key !== now.key) return false;
  if (wholeText(then) === wholeText(now)) return true;
  /** @param {Fact} fact */
  const isLost = fact => !isKept(then, now, fact) && !followsOwnState(then, now, fact);
  const names = namesOf(then), worst = Math.max(...names.map(fact => fact.rank));
  if (names.some(isLost) || hasAnotherNumber(then, now)) return false;
  // Its number may be only its place in the list.
  if (tookFromPeer(then, now, worst === RANK.number ? RANK.value : worst)) return false;
  // A row that was out of sight may share a name with this one by chance, but not most of them.
  const own = factsOf(then).filter(fact => fact.rank === RANK.name && !othersWith(then, fact).count), lost = own.filter(isLost).length;
  return lost < 2 || lost * 2 <= own.length;
}

/** A field, a list or a scrolling area is itself whatever it holds. @param {Sighting} seen */
function isKnownByItsText({ node, pieces }) {
  if (typeOf(node) !== Node.ELEMENT_NODE) return true;
  if (matches(node, HOLDS_OTHERS) || matches(node, IS_FIELD) || /auto|scroll/.test(getComputedStyle(node).overflowY)) return false;
  return pieces.length <= MAX_PIECES_OF_A_LABEL || standsInList(node) || matches(node, 'a, button, [role]');
}

/** Whether `inner` has a name that no peer of `outer` holds, so that it is itself wherever it stands. @param {Sighting} inner @param {Surroundings} outer */
function standsAlone(inner, { seen, title }) {
  const [name] = namesOf(inner);
  if (!name || name.rank > RANK.number || name.piece.button || !standsInList(inner.node)) return false;
  return Boolean(title) || (seen.peers.all.length > 1 && !othersWith(seen, name).count);
}

/** @param {Surroundings} around @param {AnyNode} node */
function isSamePlace({ element, title, seen }, node) {
  if (!title) return isWithin(node, element) && isSameThing(seen, sightingOf(element));
  // A pane's own buttons may turn its pages, and its own field may rename it.
  const now = titleSightingOf(element);
  if (!now || isSameThing(seen, now) || sightingOf(node).pieces.some(piece => turnsPages(piece.text))) return true;
  return isWithin(lastTypedIn, element) && (node === lastTypedIn || now.pieces.some(piece => echoesTyping(piece.text)));
}

/** @param {AnyNode} node @returns {Identity} */
export const identityOf = node => ({ own: sightingOf(node), around: surroundingsOf(node) });

/** @param {Identity} then @param {Identity} now */
export function isExactly(then, now) {
  let old = then.around, fresh = now.around;
  for (; old?.seen && fresh?.seen; old = old.outer, fresh = fresh.outer) if (!isUnchanged(old.seen, fresh.seen)) return false;
  return !old?.seen && isUnchanged(then.own, now.own);
}

/** @param {Identity} identity */
export function stillHolds({ own, around }) {
  if (!isSameThing(own, sightingOf(own.node)) && isKnownByItsText(own)) return false;
  const inner = [own];
  for (let outer = around; outer?.seen; outer = outer.outer) {
    if (!isSamePlace(outer, own.node)) return inner.some(each => standsAlone(each, outer));
    if (!outer.title) inner.push(outer.seen);
  }
  return true;
}
