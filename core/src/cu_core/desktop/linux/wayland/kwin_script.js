// Runs in KWin for as long as one cu runtime does. A script cannot be called, so it keeps asking for the next request.
// `workspace.getClient` must not be used: the script's collector deletes the window that it returns, and KWin crashes.
// Plasma 6 renamed clients to windows.
/* global workspace, callDBus, CALLER */

const windows = () => Array.from(workspace.windowList ? workspace.windowList() : workspace.clientList());
const ACTIVE = "activeWindow" in workspace ? "activeWindow" : "activeClient";
const idOf = (window) => (window ? String(window.internalId) : null);
const boxOf = (rect) => [rect.x, rect.y, rect.width, rect.height].map(Math.round);
const named = (id) => windows().filter((window) => idOf(window) === id);

function kindOf(window) {
  if (window.tooltip || window.dndIcon || window.outline) return "tip";
  if (window.popupWindow) return "popup";
  return window.specialWindow || !window.managed || window.inputMethod ? "other" : "window";
}

function isShowing(window) {
  const current = workspace.currentDesktop;
  const isHere = typeof current === "number" ? window.desktop === current : window.desktops.includes(current);
  const isInActivity = !window.activities.length || window.activities.includes(workspace.currentActivity);
  return !window.minimized && !window.hidden && (window.onAllDesktops || isHere) && isInActivity;
}

const describe = (window, index) => ({
  uuid: idOf(window),
  owner: idOf(window.transientFor),
  height: window.stackingOrder,
  surface: {
    id: 0,
    pid: window.pid,
    kind: kindOf(window),
    frame: boxOf(window.frameGeometry),
    content: boxOf(window.frameGeometry),
    buffer: boxOf(window.bufferGeometry),
    title: window.caption,
    app_class: String(window.resourceClass),
    is_modal: window.modal,
    is_dialog: window.dialog,
    is_showing: isShowing(window),
    is_x11: /^KWin::(X11|Xwayland)Window/.test(String(window)),
    age_rank: index,
  },
});

const requests = {
  scene: () => ({
    windows: windows().filter((window) => !window.deleted).map(describe),
    focus: idOf(workspace[ACTIVE]),
    pointer: [workspace.cursorPos.x, workspace.cursorPos.y].map(Math.round),
  }),
  activate: (id) => named(id).forEach((window) => (workspace[ACTIVE] = window)),
  close: (id) => named(id).forEach((window) => window.closeWindow()),
  idle: () => null,
};

function answer(reply) {
  callDBus(CALLER, "/", "cu.KWinScript", "Next", JSON.stringify(reply), (request) => {
    const [name, argument] = JSON.parse(request);
    try {
      answer({ value: requests[name](argument) });
    } catch (error) {
      answer({ error: String(error) });
    }
  });
}

answer({});
