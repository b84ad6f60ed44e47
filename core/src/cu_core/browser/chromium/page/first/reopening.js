// Runs in each frame's own world. `document.open` removes a window's listeners, and the frame could then add its own
// ahead of those of early.js. So early.js is told before each is added, through an object that keeps its listeners.
// The frame can replace any built-in later, so all that is used is taken now.
const { apply } = Reflect, { addEventListener: add, dispatchEvent: dispatch } = EventTarget.prototype, RealEvent = Event;
const fontsOf = Object.getOwnPropertyDescriptor(Document.prototype, 'fonts').get;

EventTarget.prototype.addEventListener = new Proxy(add, Object.setPrototypeOf({
  /** @param {Function} real @param {Window} self @param {unknown[]} args */
  apply(real, self, args) {
    const target = self ?? window;
    if (args.length > 2 && target.window === target) apply(dispatch, apply(fontsOf, target.document, []), [new RealEvent('listening')]);
    return apply(real, self, args);
  },
}, null));
