// The part of JavaScript for Automation's Objective-C bridge that ask.js uses.
// A method without arguments is called by reading it.
declare const ObjC: { import(framework: string): void };

interface NSAlert {
  messageText: string;
  informativeText: string;
  readonly window: object;
  readonly runModal: number | string;
  addButtonWithTitle(title: string): object;
}

declare const $: {
  /** Gives nil. */
  (): object;
  NSAlert: { alloc: { init: NSAlert } };
  NSApplication: {
    sharedApplication: { setActivationPolicy(policy: number): boolean; activateIgnoringOtherApps(ignore: boolean): void };
  };
  NSRunLoop: { currentRunLoop: { addTimerForMode(timer: object, mode: string): void } };
  NSTimer: {
    timerWithTimeIntervalTargetSelectorUserInfoRepeats(
      seconds: number, target: object, selector: string, info: object, repeats: boolean): object;
  };
};
