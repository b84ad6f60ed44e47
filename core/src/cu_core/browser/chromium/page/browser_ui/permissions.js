// Requests for a permission. Chrome's question stays up for a person to answer, and an agent can only refuse.
import { report, standIn, standing } from './stand_ins.js';

/** One function for each request that waits for a person, which refuses it. @type {Set<() => void>} */
const undecided = new Set();
const FIRST_WATCH_ID = 1e9;
const REFUSED = Symbol('refused');

export function refusePermissions() {
  const count = undecided.size;
  for (const refuse of undecided) refuse();
  undecided.clear();
  return count;
}

/**
 * Gives what `ask` does, or REFUSED.
 * @param {any} view @param {string[]} names @param {() => Promise<any>} ask
 */
async function unlessRefused(view, names, ask) {
  const states = await Promise.all(names.map(name => view.navigator.permissions.query({ name }).catch(() => ({}))));
  const open = names.filter((_, place) => states[place].state === 'prompt');
  if (!open.length) return ask();
  for (const name of open) report(standing.isUnseen ? 'refused' : 'permission', name);
  if (standing.isUnseen) return REFUSED; // Chrome would refuse too, but for good.
  return new Promise((resolve, reject) => {
    const refuse = () => resolve(REFUSED);
    undecided.add(refuse);
    ask().then(answer => {
      // A camera that is allowed after the page was refused would stay on with nobody to stop it.
      if (!undecided.has(refuse)) for (const track of answer?.getTracks?.() ?? []) track.stop();
      resolve(answer);
    }, reject).finally(() => undecided.delete(refuse));
  });
}

/** @param {any} view */
function watchSpeech(view) {
  standIn((view.SpeechRecognition ?? view.webkitSpeechRecognition)?.prototype, 'start', (real, args, speech) => {
    if (args.length) return real(...args); // It listens to a track that the page already has.
    const answered = new Promise(done => ['start', 'end'].forEach(type => speech.addEventListener(type, done, { once: true })));
    if (!standing.isUnseen) real();
    unlessRefused(view, ['microphone'], () => (standing.isUnseen && real(), answered)).then(answer => {
      if (answer !== REFUSED) return;
      speech.dispatchEvent(new (view.SpeechRecognitionErrorEvent ?? view.webkitSpeechRecognitionError)('error', { error: 'not-allowed' }));
      if (standing.isUnseen) speech.dispatchEvent(new view.Event('end'));
      else speech.abort();
    });
  });
}

/** @param {any} view */
export function watchPermissions(view) {
  const notAllowed = () => { throw new view.DOMException('Permission denied', 'NotAllowedError'); };
  /** @param {any} owner @param {string} method @param {string | ((options: any) => string[])} needs @param {(args: any[]) => unknown} refusal */
  const watch = (owner, method, needs, refusal = notAllowed) => standIn(owner, method, async (real, args) => {
    const answer = await unlessRefused(view, typeof needs === 'string' ? [needs] : needs(args[0]), () => real(...args));
    return answer === REFUSED ? refusal(args) : answer;
  });
  const denied = (/** @type {any[]} */ [callback]) => (callback?.('denied'), 'denied');

  watch(view.Notification, 'requestPermission', 'notifications', denied);
  watch(view.PushManager?.prototype, 'subscribe', 'notifications');
  watch(view.IdleDetector, 'requestPermission', 'idle-detection', denied);
  watch(view.MediaDevices?.prototype, 'getUserMedia', wanted => [wanted?.video && 'camera', wanted?.audio && 'microphone'].filter(Boolean));
  for (const method of ['read', 'readText']) watch(view.Clipboard?.prototype, method, 'clipboard-read');
  watch(view.Navigator.prototype, 'requestMIDIAccess', 'midi');
  watch(view, 'queryLocalFonts', 'local-fonts', () => []);
  watch(view, 'getScreenDetails', 'window-management');
  watch(view.Document.prototype, 'requestStorageAccess', 'storage-access');
  watchSpeech(view);

  const noPosition = { code: 1, message: 'User denied Geolocation', PERMISSION_DENIED: 1, POSITION_UNAVAILABLE: 2, TIMEOUT: 3 };
  /** @param {((error: unknown) => void) | undefined} fail @param {(done: (value?: unknown) => void) => void} start */
  const locate = (fail, start) => unlessRefused(view, ['geolocation'], () => new Promise(start)).then(answer => answer === REFUSED && fail?.(noPosition));
  standIn(view.Geolocation?.prototype, 'getCurrentPosition', (real, [succeed, fail, options]) => {
    let isOver = false;
    const once = (/** @type {Function | undefined} */ callback, done = () => {}) => (/** @type {unknown} */ outcome) => {
      done();
      if (!isOver) (isOver = true, callback?.(outcome));
    };
    locate(once(fail), done => real(once(succeed, done), once(fail, done), options));
  });
  // An id is due at once, but a watch may start only when the state is known. So the page gets an id of cu's.
  /** Chrome's id for each, or 0 until it starts. @type {Map<number, number>} */
  const watches = new Map();
  let lastId = FIRST_WATCH_ID;
  standIn(view.Geolocation?.prototype, 'watchPosition', (real, [succeed, fail, options], geolocation) => {
    const id = ++lastId;
    watches.set(id, 0);
    locate(error => watches.has(id) && (geolocation.clearWatch(id), fail?.(error)), done => {
      const noting = (/** @type {Function | undefined} */ callback) => (/** @type {unknown} */ outcome) => (done(), callback?.(outcome));
      if (watches.has(id)) watches.set(id, real(noting(succeed), noting(fail), options));
      else done();
    });
    return id;
  });
  standIn(view.Geolocation?.prototype, 'clearWatch', (real, [id]) => {
    real(watches.get(id) ?? id);
    watches.delete(id);
  }, () => true);
}
