// The failures that the service expects. Anything else that a page script throws is a bug in cu.

/** A step that cannot be done. The message is for the model. */
export class Refusal extends Error {}

/** Something else lies over the target. */
export class Covered extends Refusal {}

/** A gesture was stopped before it had any effect, because its target had moved or been covered. */
export class Missed extends Covered {}

/** An index whose node has left the page or stands for something else, or that was never given out. */
export class StaleIndex extends Error {
  /** @param {number} index */
  constructor(index) {
    super();
    this.index = index;
  }
}
