// How fast and how steady the page has been, from the timings that Chrome keeps for it.
import { describeCover } from './targets.js';

const SHIFT_GAP_MS = 1000;
const SHIFT_WINDOW_MS = 5000;
const LONG_TASK_MS = 50;
const SLOWEST_SHOWN = 3;

/** @param {string} type @returns {any[]} */
function pastEntries(type) {
  const observer = new PerformanceObserver(() => {});
  observer.observe({ type, buffered: true });
  const entries = observer.takeRecords();
  observer.disconnect();
  return entries;
}

/** The worst burst of layout shifts that no input caused. */
function layoutShift() {
  let worst = 0, sum = 0, first = -Infinity, last = -Infinity;
  for (const { startTime, value } of pastEntries('layout-shift').filter(each => !each.hadRecentInput)) {
    if (startTime - last >= SHIFT_GAP_MS || startTime - first >= SHIFT_WINDOW_MS) [sum, first] = [0, startTime];
    last = startTime;
    worst = Math.max(worst, (sum += value));
  }
  return Math.round(worst * 1000) / 1000;
}

export function measureVitals() {
  /** @param {number | undefined} ms */
  const whole = ms => (ms ? Math.round(ms) : null);
  const [loading] = pastEntries('navigation'), largest = pastEntries('largest-contentful-paint').at(-1), resources = pastEntries('resource');
  const firstPaint = pastEntries('paint').find(each => each.name === 'first-contentful-paint')?.startTime;
  // Chrome keeps only the first input and those that took over 104 ms.
  const inputs = [...pastEntries('first-input'), ...pastEntries('event').filter(each => each.interactionId)];
  return {
    ttfb: whole(loading?.responseStart),
    fcp: whole(firstPaint),
    lcp: whole(largest?.startTime),
    lcpElement: largest?.element ? describeCover(largest.element) : null,
    cls: layoutShift(),
    inp: inputs.length ? Math.max(...inputs.map(each => each.duration)) : null,
    blockingTime: Math.round(pastEntries('longtask').reduce((sum, each) => sum + each.duration - LONG_TASK_MS, 0)),
    domContentLoaded: whole(loading?.domContentLoadedEventEnd),
    load: whole(loading?.loadEventEnd),
    resources: resources.length,
    bytes: [loading, ...resources].reduce((sum, each) => sum + (each?.transferSize ?? 0), 0),
    slowest: resources.sort((one, other) => other.duration - one.duration).slice(0, SLOWEST_SHOWN)
      .map(each => `${each.name.split(/[?#]/)[0].replace(origin, '').slice(0, 200)} ${Math.round(each.duration)} ms`),
  };
}
