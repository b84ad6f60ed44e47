// A page's `keyboard` and `mouse`. Points are in CSS pixels of the viewport, as `boundingBox` gives them.
import { call } from '../../cells.js';
import { only } from '../../cua.js';
import { finishClass } from './basics.js';

/** @param {TabState} tab @param {number | null} index @param {string} key @param {number} [durationMs] */
export const pressKey = (tab, index, key, durationMs) =>
  (tab.mayHoldKeys ? call('keyboard.press', tab.id, index, key, { durationMs }) : call('tab.pressKey', tab.id, index, key, { durationMs }));

export class Keyboard {
  #tab;
  /** @param {TabState} tab */
  constructor(tab) { this.#tab = tab; }
  /** @param {string} key @param {{delay?: number}} [options] */
  async press(key, options) { await pressKey(this.#tab, null, key, only(options, 'delay')?.delay); }
  /** @param {string} text @param {{delay?: number}} [options] */
  async type(text, options) { await call('keyboard.type', this.#tab.id, text, { delayMs: only(options, 'delay')?.delay }); }
  /** @param {string} text */
  async insertText(text) { await call('keyboard.insertText', this.#tab.id, text); }
  /** @param {string} key */
  async down(key) {
    this.#tab.mayHoldKeys = true;
    await call('keyboard.down', this.#tab.id, key);
  }
  /** @param {string} key */
  async up(key) { this.#tab.mayHoldKeys = await call('keyboard.up', this.#tab.id, key); }
}
finishClass(Keyboard, 'keyboard');

/** @param {ClickOptions | undefined} options @param {string[]} known */
function buttonOptions(options, ...known) {
  const { button, clickCount, delay } = only(options, 'button', ...known) ?? {};
  return { mouseButton: button, clickCount, durationMs: delay };
}

export class Mouse {
  #tab;
  /** @param {TabState} tab */
  constructor(tab) { this.#tab = tab; }
  /** @param {number} x @param {number} y @param {{steps?: number}} [options] */
  async move(x, y, options) { await call('mouse.move', this.#tab.id, x, y, options); }
  /** @param {ClickOptions} [options] */
  async down(options) {
    this.#tab.mayHoldButton = true;
    await call('mouse.down', this.#tab.id, buttonOptions(options, 'clickCount'));
  }
  /** @param {ClickOptions} [options] */
  async up(options) {
    this.#tab.mayHoldButton = false;
    await call('mouse.up', this.#tab.id, buttonOptions(options, 'clickCount'));
  }
  /** @param {number} x @param {number} y @param {ClickOptions} [options] */
  async click(x, y, options) { await call('mouse.click', this.#tab.id, x, y, buttonOptions(options, 'clickCount', 'delay')); }
  /** @param {number} x @param {number} y @param {ClickOptions} [options] */
  async dblclick(x, y, options) { await call('mouse.click', this.#tab.id, x, y, { ...buttonOptions(options, 'delay'), clickCount: 2 }); }
  /** @param {number} across @param {number} down */
  async wheel(across, down) { await call('mouse.wheel', this.#tab.id, across, down); }
}
finishClass(Mouse, 'mouse');
