// Goes in front of a cell that gets an app or types, joined into one line so that the cell's line numbers hold.
// On macOS the runtime silently drops each character that the keyboard layout has no key for. Its paste does not.
// pasting.py sets `keyless` to the codes of the ASCII characters among those, if it can read the layout.
(() => {
  const keyless = null;
  const mark = Symbol.for('cu.pastes');
  const getApp = globalThis.cua?.getApp;
  if (!getApp || cua.computer?.target !== 'mac') return;
  const layout = Object.assign(getApp[mark] ?? {}, { keyless });
  if (mark in getApp) return;
  const warn = () => nodeRepl.write('cu: typeText may drop characters that the keyboard layout lacks. Check the text, or use paste.\n');
  const hasKey = character => character <= '\x7f' && !layout.keyless?.includes(character.charCodeAt(0));
  const hasKeys = text => typeof text !== 'string' || [...text].every(hasKey);
  const getPastingApp = async (...query) => {
    const app = await getApp.apply(cua, query);
    const type = app.typeText.bind(app);
    const typeText = async (text, ...rest) => {
      if (!layout.keyless) warn();
      if (hasKeys(text)) return type(text, ...rest);
      if (typeof rest[0] === 'number') await app.click(rest[0]);
      for (const part of text.split(/([\r\n\t]+)/).filter(Boolean)) {
        await (hasKeys(part) ? type(part) : app.paste(part, { format: 'text' }));
      }
    };
    if (!Reflect.set(app, 'typeText', typeText)) warn();
    return app;
  };
  if (!Reflect.set(cua, 'getApp', Object.assign(getPastingApp, { [mark]: layout }))) warn();
})();
