// Runs in each frame's own world. `document.open` removes a window's listeners, and the frame could then add its own
// ahead of those of early.js. So early.js is told, through an object that keeps its listeners, after each call that can
// open a document. The frame's code can run inside such a call, so it is also told before a listener is added.
// The frame can replace any built-in later, so all that is used is taken now.
const { apply } = Reflect, { dispatchEvent: dispatch } = EventTarget.prototype, RealEvent = Event;
const fontsOf = Object.getOwnPropertyDescriptor(Document.prototype, 'fonts').get;
const inspect = /** @type {any} */ (window).Observable?.prototype.inspect;

/** @param {Document} reopened */
const tellEarly = reopened => apply(dispatch, apply(fontsOf, reopened, []), [new RealEvent('listening')]);

/** @param {any} owner @param {string} name @param {(real: Function, self: any, args: unknown[]) => unknown} instead */
function wrap(owner, name, instead) {
  if (owner[name]) owner[name] = new Proxy(owner[name], /** @type {any} */ ({ __proto__: null, apply: instead }));
}

for (const name of ['open', 'write', 'writeln']) {
  wrap(Document.prototype, name, (real, self, args) => {
    const result = apply(real, self, args);
    tellEarly(self);
    return result;
  });
}

// Only a window's capturing listeners can run before those of early.js, and no `on…` handler captures.
wrap(EventTarget.prototype, 'addEventListener', (real, self, args) => {
  const target = self ?? window;
  if (args.length > 2 && target.window === target) tellEarly(target.document);
  return apply(real, self, args);
});

// An observable adds its listener each time that it is subscribed to.
wrap(EventTarget.prototype, 'when', (real, self, args) => {
  const target = self ?? window, events = apply(real, self, args);
  return target.window === target ? apply(inspect, events, [{ __proto__: null, subscribe: () => tellEarly(target.document) }]) : events;
});
