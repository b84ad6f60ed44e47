// Runs among the page's own scripts. While an agent acts, it answers in place of the calls that would have Chrome put
// something of its own over the page. At any other time each call goes straight through.

export const standing = {
  until: 0,
  /** Nobody can see this browser, so nobody could answer it. */
  isUnseen: false,
  /** Tells browser_ui.py, which has the words for each kind. @type {(report: string) => void} */
  send: () => {},
};
export const isStandingIn = () => Date.now() < standing.until;

/** @param {string} kind @param {string} [detail] */
export const report = (kind, detail = '') => standing.send(`${kind} ${detail}`);

/**
 * A proxy keeps the function's name and length, and still reads as native code.
 * @param {any} owner @param {string} name
 * @param {(real: (...args: any[]) => any, args: any[], self: any) => unknown} instead
 */
export function standIn(owner, name, instead, isDue = isStandingIn) {
  const described = owner && Object.getOwnPropertyDescriptor(owner, name), part = described?.set ? 'set' : described?.get ? 'get' : 'value';
  if (!described?.configurable || typeof described[part] !== 'function') return;
  described[part] = new Proxy(described[part], {
    apply(real, self, args) {
      const call = (/** @type {any[]} */ ...given) => Reflect.apply(real, self, given);
      return isDue() ? instead(call, args, self) : call(...args);
    },
  });
  Object.defineProperty(owner, name, described);
}

/**
 * Listens after all the page's own listeners, which may check whether the event is cancelled.
 * @param {any} view @param {string} type @param {(event: Event) => void} listener
 */
export function afterPage(view, type, listener) {
  view.addEventListener(type, () => {
    view.removeEventListener(type, listener);
    view.addEventListener(type, listener);
  }, true);
}

/** @param {any} view @param {string} kind @param {string} error What the page gets when a person cancels. */
function cancelled(view, kind, error) {
  report(kind);
  return view.Promise.reject(new view.DOMException('The request was cancelled.', error));
}

const CANCELLED_CALLS = [
  ['USB', 'requestDevice', 'device', 'NotFoundError'],
  ['Bluetooth', 'requestDevice', 'device', 'NotFoundError'],
  ['Serial', 'requestPort', 'device', 'NotFoundError'],
  ['HID', 'requestDevice', 'device', 'NotFoundError'],
  ['PresentationRequest', 'start', 'device', 'NotAllowedError'],
  ['RemotePlayback', 'prompt', 'device', 'NotAllowedError'],
  ['MediaDevices', 'getDisplayMedia', 'screen', 'NotAllowedError'],
  ['EyeDropper', 'open', 'screen', 'AbortError'],
  ['PaymentRequest', 'show', 'payment', 'AbortError'],
  ['Navigator', 'share', 'share', 'AbortError'],
  ['BeforeInstallPromptEvent', 'prompt', 'install', 'NotAllowedError'],
];

/** @param {any} view */
export function standInForSheets(view) {
  for (const [type, name, kind, error] of CANCELLED_CALLS) standIn(view[type]?.prototype, name, () => cancelled(view, kind, error));

  for (const name of ['create', 'get']) {
    standIn(view.CredentialsContainer?.prototype, name, (real, args) => {
      const [options] = args;
      // A conditional request only adds to a field's suggestions, and a passive one shows beside the page.
      if (options?.mediation === 'conditional') return real(...args);
      if (options?.publicKey) return cancelled(view, 'passkey', 'NotAllowedError');
      if (options?.digital || options?.identity?.mode === 'active') return cancelled(view, 'account', 'NotAllowedError');
      return name === 'get' && (options?.password || options?.federated) ? real({ ...options, mediation: 'silent' }) : real(...args);
    });
  }

  function skipPrinting() {
    report('print');
    for (const type of ['beforeprint', 'afterprint']) view.dispatchEvent(new view.Event(type));
  }
  standIn(view, 'print', skipPrinting);
  standIn(view.Document.prototype, 'execCommand', (real, args) => (/^print$/i.test(args[0]) ? (skipPrinting(), true) : real(...args)));

  standIn(view.Element.prototype, 'requestPointerLock', () => {
    view.setTimeout(() => view.document.dispatchEvent(new view.Event('pointerlockerror', { bubbles: true })));
    return cancelled(view, 'pointer', 'NotAllowedError');
  });
  if (standing.isUnseen) return;
  for (const name of ['requestFullscreen', 'webkitRequestFullscreen', 'webkitRequestFullScreen']) {
    standIn(view.Element.prototype, name, () => cancelled(view, 'fullscreen', 'NotAllowedError'));
  }
  afterPage(view, 'contextmenu', event => {
    if (event.isTrusted && isStandingIn() && !event.defaultPrevented) {
      event.preventDefault();
      report('menu');
    }
  });
}
