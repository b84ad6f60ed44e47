// A page's events. While something listens, the tab is asked for them, and each call on it ends by catching up.
import { Boolean, Error, Math, Object, Promise, Set, TypeError } from '../../builtins.js';
import { afterWaiting, aroundCalls, callAside, callDirectly, callNow, cell, isActing, stepsBegun } from '../../cells.js';
import { inspect } from '../../inspect.js';
import { caught, thrown } from '../../rejections.js';
import { rest, timedOut } from './basics.js';
import { subjectOf } from './page.js';

const POLL_SECONDS = 30;
export const EVENT_KINDS = `close console dialog domcontentloaded download filechooser framenavigated load pageerror popup
  request requestfailed requestfinished response`.split(/\s+/);
const ONLY_READS = /^(locator\.(query|waitFor)|tab\.info)/;

/** @param {string} kind */
export function checkEventKind(kind) {
  if (!EVENT_KINDS.includes(kind)) throw new TypeError(`there is no event ${inspect([kind]).slice(2, -2)}. The events: ${EVENT_KINDS.join(', ')}.`);
  return kind;
}

/** A wait's listener goes with its cell. @param {TabState} tab */
const listenersOf = tab => (tab.listeners = tab.listeners.filter(each => !each.owner || each.owner === cell));
/** @param {TabState} tab */
const kindsOf = tab => [...new Set(listenersOf(tab).map(each => each.kind))].filter(kind => kind !== 'close');

/**
 * It hears the events that come after this call.
 * @param {TabState} tab @param {Omit<Listener, 'from'>} wanted @param {number} from
 */
export function addListener(tab, wanted, from = callNow('playwright.counts', tab.id).events) {
  if (!listenersOf(tab).length) tab.cursor = from;
  // An answer that is on its way has none of this kind.
  if (!tab.listeners.some(each => each.kind === wanted.kind)) tab.edition++;
  const listener = { ...wanted, from };
  tab.listeners.push(listener);
  aroundCalls.set(tab.id, (name, begin) => (listenersOf(tab).length ? callAndCatchUp(tab, name, begin) : begin()));
  keepListening(tab);
  return listener;
}

/** @param {TabState} tab @param {(listener: Listener) => boolean} isMeant */
export const removeListeners = (tab, isMeant) => void (tab.listeners = tab.listeners.filter(each => !isMeant(each)));

/** A cell that does not use the tab leaves it alone. @param {TabState} tab */
export async function keepListening(tab) {
  const { edition } = tab;
  if (tab.pump?.cell === cell && tab.pump.edition === edition) return;
  const pump = (tab.pump = { cell, edition });
  try {
    while (tab.pump === pump && listenersOf(tab).length) {
      const reply = await callAside('playwright.events', tab.id, tab.cursor, kindsOf(tab), POLL_SECONDS);
      if (tab.edition === edition) deliver(tab, reply);
    }
  } catch (error) {
    endListening(tab, error);
  }
  if (tab.pump === pump) tab.pump = undefined;
}

/** @param {TabState} tab @param {Error & {code?: string}} error */
function endListening(tab, error) {
  caught(error);
  const all = listenersOf(tab), isClosed = /is not open/.test(error.message);
  removeListeners(tab, each => isClosed || Boolean(each.fail));
  for (const each of all) {
    if (isClosed && each.kind === 'close') runListener(each, tab.page, 0);
    else each.fail?.(error);
  }
}

/** @param {Listener} listener @param {unknown} subject @param {number} number */
async function runListener(listener, subject, number) {
  try {
    await (listener.owner ? listener.callback(subject, number) : listener.callback(subject));
  } catch (error) {
    thrown(error);
  }
}

/** @param {TabState} tab @param {{until: number, events: TabEvent[]}} reply */
function deliver(tab, { until, events }) {
  for (const event of events) {
    if (event.number <= tab.cursor) continue;
    tab.cursor = event.number;
    const hearing = listenersOf(tab).filter(each => each.kind === event.kind && each.from < event.number);
    if (!hearing.length) continue;
    removeListeners(tab, each => Boolean(each.once) && hearing.includes(each));
    const tell = async () => {
      const subject = subjectOf(tab, event), told = event.kind === 'download' ? await subject : subject;
      await Promise.all(hearing.map(each => runListener(each, told, event.number)));
      await event.answer;
    };
    if (event.kind === 'dialog') holdCallsUntil(tab, tell);
    else tell().catch(thrown);
  }
  tab.cursor = Math.max(tab.cursor, until);
}

/** The call that opened a dialog returns once it is answered, as in Playwright. @param {TabState} tab @param {() => Promise<unknown>} answer */
function holdCallsUntil(tab, answer) {
  const { promise, resolve } = Promise.withResolvers();
  tab.dialogs++;
  tab.answering.add(promise);
  // A failed answer is reported by its own promise.
  Promise.allSettled([answer()]).then(() => (tab.answering.delete(promise), resolve(undefined)));
}

/** @param {TabState} tab @param {Set<Promise<unknown>>} earlier The dialogs whose listeners may have made this call. */
async function catchUp(tab, earlier) {
  for (let isBehind = true; isBehind && listenersOf(tab).length; ) {
    const { edition } = tab;
    try {
      const reply = await callDirectly('playwright.events', tab.id, tab.cursor, kindsOf(tab), 0);
      if (tab.edition === edition) deliver(tab, reply);
    } catch (error) {
      return endListening(tab, error);
    }
    const answers = [...tab.answering].filter(each => !earlier.has(each));
    await Promise.all(answers);
    isBehind = answers.length > 0 || tab.edition !== edition;
  }
  await Promise.all([...tab.answering].filter(each => !earlier.has(each)));
}

/** @param {TabState} tab @param {string} name @param {() => Promise<unknown>} begin */
async function callAndCatchUp(tab, name, begin) {
  const earlier = new Set(tab.answering);
  keepListening(tab);
  for (;;) {
    const { dialogs } = tab, [outcome] = await Promise.allSettled([begin()]);
    await catchUp(tab, earlier);
    if (outcome.status === 'fulfilled') return outcome.value;
    if (outcome.reason.code === 'blocked' && tab.dialogs !== dialogs && ONLY_READS.test(name)) continue;
    thrown(outcome.reason);
    throw outcome.reason;
  }
}

/**
 * Whether a wait that starts now is about the latest action. In Playwright an action returns at once, so a wait that
 * follows it is in time. Here the action has waited for all that it set off. A wait that is started before a further
 * step is about that step.
 */
export async function isAboutLatestAction() {
  const before = stepsBegun, wasActing = isActing();
  await rest(0);
  return !wasActing && stepsBegun === before;
}

/**
 * The count after which a wait for a download or a navigation takes the next.
 * @param {TabState} tab @param {'downloads' | 'navigations'} what
 */
export async function baselineOf(tab, what) {
  const counts = callNow('playwright.counts', tab.id);
  return await isAboutLatestAction() ? Math.max(counts[`${what}Before`], tab.claimedUpTo[what] ?? 0) : counts[what];
}

/**
 * @param {TabState[]} tabs @param {string} kind @param {((subject: any) => unknown) | undefined} fits
 * @param {number} ms @param {string} what @returns {Promise<any>}
 */
export function nextEvent(tabs, kind, fits, ms, what) {
  const { promise, resolve, reject } = Promise.withResolvers();
  /** @type {string[]} */
  const seen = [];
  let isOver = false;
  /** @param {(outcome: any) => void} settle */
  const end = settle => (/** @type {unknown} */ outcome) => {
    isOver = true;
    callOff();
    for (const tab of tabs) removeListeners(tab, each => each.fail === fail);
    settle(outcome);
  };
  const fail = end(reject);
  const callOff = afterWaiting(ms, () => fail(timedOut(what, ms, seen.length ? `the latest were ${[...new Set(seen)].slice(-5).join(', ')}` : 'none came')));
  const isLookingBack = isAboutLatestAction();
  for (const tab of tabs) {
    /** @param {any} subject @param {number} number */
    const callback = async (subject, number) => {
      if (/^re(quest|sponse)/.test(kind)) seen.push(subject.url().slice(0, 200));
      if (isOver || (fits && !await fits(subject)) || isOver) return;
      tab.claimed.add(number);
      end(resolve)(subject);
    };
    const counts = callNow('playwright.counts', tab.id);
    addListener(tab, { kind, callback: (/** @type {[any, number]} */ ...heard) => callback(...heard).catch(fail), fail, owner: cell }, counts.events);
    isLookingBack.then(async isSo => {
      const { events } = isSo && kind !== 'close' ? await callAside('playwright.events', tab.id, counts.eventsBefore, [kind], 0) : { events: [] };
      for (const event of events) if (!isOver && !tab.claimed.has(event.number)) await callback(await subjectOf(tab, event), event.number);
    }).catch(fail);
  }
  return promise;
}

/** @param {TabEvent} event */
export function pageErrorOf({ text, isError }) {
  const [, name, message] = (isError && /^(\w+)(?:: ([^]*?))?(?:\n {4}at [^]*)?$/.exec(text)) || ['', '', text];
  return Object.assign(new Error(message ?? ''), { name, stack: text });
}
