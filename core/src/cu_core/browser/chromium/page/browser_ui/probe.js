// A key that only cu hears, which shows whether a dialog of Chrome's is swallowing the tab's input.

const probe = { isDue: false, wasHeard: false };

/** @param {KeyboardEvent} event */
function hearProbe(event) {
  if (!(probe.isDue && event.key === 'Unidentified')) return;
  event.stopImmediatePropagation();
  probe.wasHeard = true;
}

export const listenForProbe = () => addEventListener('keyup', hearProbe, true);

/** False if a key would not come here anyway: it would go to a frame, or be dropped until the first paint. */
export function expectProbe() {
  let focused = document.activeElement;
  while (focused?.shadowRoot?.activeElement) focused = focused.shadowRoot.activeElement;
  listenForProbe();
  probe.wasHeard = false;
  probe.isDue = document.hasFocus() && !focused?.matches('iframe, frame, embed, object') && (document.readyState !== 'loading' || performance.getEntriesByType('paint').length > 0);
  return probe.isDue;
}

export function endProbe() {
  probe.isDue = false;
  return probe.wasHeard;
}
