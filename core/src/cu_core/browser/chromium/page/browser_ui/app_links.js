// Links that leave the browser, such as `tel:`. Chrome opens the app, or asks whether to and takes no input meanwhile.
import { afterPage, isStandingIn, report, standIn, standing } from './stand_ins.js';

// browser_ui.py has the same list.
const BROWSERS_OWN = /^(https?|about|blob|data|javascript|file|filesystem|view-source|chrome(-\w+)?|devtools|edge|brave):$/;

/** Gives whether it is one, and if so reports it. @param {unknown} address */
function stopsAppLink(address) {
  const url = isStandingIn() && URL.parse(String(address));
  if (!url || BROWSERS_OWN.test(url.protocol)) return false;
  report('app', url.href);
  return true;
}

/** A frame's first navigation has no event, but it obeys a policy. That lasts as long as the document does. @param {any} view */
function forbidAppFrames({ document }) {
  const policy = Object.assign(document.createElement('meta'), { httpEquiv: 'Content-Security-Policy', content: 'frame-src * data: blob: filesystem: chrome-extension:' });
  if (document.head) {
    document.head.appendChild(policy).remove();
  } else if (!document.documentElement) {
    const root = document.appendChild(document.createElement('html'));
    root.appendChild(document.createElement('head')).append(policy);
    root.remove();
  }
}

/** @param {any} view @param {(opened: any) => void} onWindow */
export function stopAppLinks(view, onWindow) {
  view.navigation?.addEventListener('navigate', (/** @type {any} */ event) => {
    if (event.cancelable && stopsAppLink(event.destination.url)) event.preventDefault();
  });
  // A link to another window, or in a sandboxed frame, has no `navigate` event.
  /** @param {Event} event */
  function stopLink(event) {
    const link = /** @type {HTMLAnchorElement | undefined} */ (event.composedPath().find(each => /** @type {Element} */ (each).matches?.(':any-link')));
    if (link && !event.defaultPrevented && /** @type {MouseEvent} */ (event).button < 2 && stopsAppLink(link.href)) event.preventDefault();
  }
  for (const type of ['click', 'auxclick']) afterPage(view, type, stopLink);
  // The events of a link that is not in the page never reach the window.
  standIn(view.HTMLElement.prototype, 'click', (real, _, link) => (!link.isConnected && link.href && stopsAppLink(link.href) ? undefined : real()));
  standIn(view, 'open', (real, args) => {
    if (stopsAppLink(args[0])) return null;
    const opened = real(...args);
    onWindow(opened);
    return opened;
  });
  if (standing.isUnseen) forbidAppFrames(view);
  else standIn(view.HTMLIFrameElement.prototype, 'src', (real, [address]) => stopsAppLink(address) || real(address));
}
