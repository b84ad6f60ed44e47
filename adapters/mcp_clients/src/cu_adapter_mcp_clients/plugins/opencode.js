// Written by `cu setup`, which overwrites it; `cu uninstall` removes it.
// It tells cu when OpenCode starts and ends a turn.
import { spawnSync } from "node:child_process";

// Setup puts the command for each event in place of the null.
/** @type {Record<string, string[]>} */ // @ts-expect-error
const COMMAND = null;

/**
 * Synchronous, so that reports keep their order and the last is sent before the process exits.
 * @param {string} event @param {object} fields
 */
function report(event, fields) {
  const [program, ...args] = COMMAND[event];
  spawnSync(program, args, { input: JSON.stringify(fields), timeout: 10_000, windowsHide: true });
}

export const Cu = async () => {
  /** Whether each session that is working has been interrupted. @type {Map<string, boolean>} */
  const working = new Map();
  return {
    /** @param {{event: {type: string, properties: {sessionID: string, status?: {type: string}, error?: {name: string}}}}} input */
    async event({ event: { type, properties } }) {
      const session = properties?.sessionID;
      if (type === "session.error" && working.has(session)) {
        working.set(session, properties.error?.name === "MessageAbortedError");
      }
      if (type !== "session.status") return;
      if (properties.status?.type !== "idle" && !working.has(session)) {
        working.set(session, false);
        report("turn.started", { session });
      } else if (properties.status?.type === "idle" && working.has(session)) {
        report("turn.ended", { session, interrupted: working.get(session) });
        working.delete(session);
      }
    },
  };
};
