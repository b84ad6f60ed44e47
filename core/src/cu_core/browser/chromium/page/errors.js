// The failures that the service expects. Anything else that a page script throws is a bug in cu.

/** A step that cannot be done. The message is for the model. */
export class Refusal extends Error {}

/** An index whose node has left the page or stands for something else, or that was never given out. */
export class StaleIndex extends Error {
  /** @param {number} index */
  constructor(index) {
    super();
    this.index = index;
  }
}
