// Written by `cu setup`, which overwrites it; `cu uninstall` removes it.
// It tells cu when OpenClaw starts and ends a turn.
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

/** @typedef {{sessionKey?: string, sessionId?: string, runId?: string}} Run */

/** @param {Run} run */
const named = ({ sessionKey, sessionId, runId }) => ({ session: sessionKey ?? sessionId ?? "", turn: runId });

export default {
  id: "cu",
  name: "cu",
  description: "Tells cu when a turn starts and ends",
  /** @param {{on(hook: string, handler: (event: object, run: Run) => void): void}} api */
  register(api) {
    api.on("before_model_resolve", (_event, run) => report("turn.started", named(run)));
    api.on("agent_end", (_event, run) => report("turn.ended", named(run)));
  },
};
