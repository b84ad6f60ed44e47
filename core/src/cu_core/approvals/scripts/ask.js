// For osascript. Arguments: a title, the text, then the buttons' labels. Prints the label that was clicked.
ObjC.import('AppKit');

const FIRST_BUTTON = 1000;
const ACCESSORY_APP = 1;
const RAISE_SECONDS = 10;

/* exported run */
/** osascript calls this. @param {string[]} args */
function run([title, text, ...labels]) {
  const app = $.NSApplication.sharedApplication;
  app.setActivationPolicy(ACCESSORY_APP);
  const alert = $.NSAlert.alloc.init;
  alert.messageText = title;
  alert.informativeText = text;
  // The first button, the refusal, is the one that Return presses.
  labels.forEach(label => alert.addButtonWithTitle(label));
  const raise = $.NSTimer.timerWithTimeIntervalTargetSelectorUserInfoRepeats(
    RAISE_SECONDS, alert.window, 'orderFrontRegardless', $(), true);
  $.NSRunLoop.currentRunLoop.addTimerForMode(raise, 'NSModalPanelRunLoopMode');
  app.activateIgnoringOtherApps(true);
  return labels[Number(alert.runModal) - FIRST_BUTTON] || '';
}
