// A slider's value, whether it is a range input or the page's own. See sliders.py.
import { Refusal } from './errors.js';
import { focusOn, usable } from './fields.js';
import { enteredField, noteEntry } from './values.js';

/** @param {AnyElement} slider */
const numberOf = slider => Number(slider.type === 'range' ? slider.value : slider.ariaValueNow ?? NaN);

/** @param {number} index @param {string} text */
export function beginSliding(index, text) {
  const slider = usable(index), isNative = slider.type === 'range', wanted = text.trim() ? Number(text) : NaN;
  if (isNative) {
    const trial = document.createElement('input');
    for (const name of ['type', 'min', 'max', 'step', 'value']) if (slider.hasAttribute(name)) trial.setAttribute(name, slider.getAttribute(name));
    trial.value = text;
    if (Number(trial.value) !== wanted) {
      throw new Refusal(`element ${index} is a range field, and does not accept ${JSON.stringify(text)}. It takes ${slider.min || 0} to ${slider.max || 100} in steps of ${slider.step || 1}.`);
    }
  } else {
    const [least, most] = [slider.ariaValueMin ?? -Infinity, slider.ariaValueMax ?? Infinity].map(Number);
    if (Number.isNaN(numberOf(slider))) throw new Refusal(`element ${index} is a slider that does not say its value. Use arrow keys, or drag it.`);
    if (!(Number.isFinite(wanted) && least <= wanted && wanted <= most)) throw new Refusal(`element ${index} is a slider, and does not accept ${JSON.stringify(text)}. It takes ${least} to ${most}.`);
  }
  focusOn(index, false);
  noteEntry(slider, true);
  return { value: numberOf(slider), isNative };
}

/**
 * Takes a range input to one step short of the value, as a drag would, so that one real key ends the gesture.
 * @param {number} index @param {string} text
 */
export function slideNear(index, text) {
  const slider = /** @type {HTMLInputElement} */ (usable(index)), from = slider.valueAsNumber;
  slider.value = text;
  if (slider.step !== 'any') slider.stepUp(from < slider.valueAsNumber ? -1 : 1);
  if (slider.valueAsNumber !== from) slider.dispatchEvent(new Event('input', { bubbles: true, composed: true }));
  if (slider.step === 'any') slider.dispatchEvent(new Event('change', { bubbles: true }));
  return slider.valueAsNumber;
}

export function sliderValue() {
  const slider = enteredField();
  if (!slider) throw new Refusal('the slider left the page while it was being moved. Read the page again.');
  return numberOf(slider);
}
