// Goes in front of a cell that gets an app, joined into one line so that the cell's line numbers hold.
// On macOS the runtime silently drops each character that the keyboard layout has no key for. Its paste does not.
(() => {
  const mark = Symbol.for('cu.pastes');
  const getApp = globalThis.cua?.getApp;
  if (!getApp || mark in getApp || cua.computer?.target !== 'mac') return;
  const warn = () => nodeRepl.write('cu: typeText drops characters outside ASCII here. Use paste for those.\n');
  const isAscii = text => typeof text !== 'string' || /^\p{ASCII}*$/u.test(text);
  const getPastingApp = async (...query) => {
    const app = await getApp.apply(cua, query);
    const type = app.typeText.bind(app);
    const typeText = async (text, ...rest) => {
      if (isAscii(text)) return type(text, ...rest);
      if (typeof rest[0] === 'number') await app.click(rest[0]);
      for (const part of text.split(/([\n\t]+)/).filter(Boolean)) {
        await (isAscii(part) ? type(part) : app.paste(part, { format: 'text' }));
      }
    };
    if (!Reflect.set(app, 'typeText', typeText)) warn();
    return app;
  };
  if (!Reflect.set(cua, 'getApp', Object.assign(getPastingApp, { [mark]: true }))) warn();
})();
