// Written by `cu setup`, which overwrites it; `cu uninstall` removes it.
// It connects Pi or Oh My Pi to cu's relay and only passes things on: what they mean is decided in cu.
import { spawn } from "node:child_process";

// Setup puts its settings in place of the null.
/** @type {Cu.Setup} */ // @ts-expect-error
const SETUP = null;
const START_MS = 20_000;
// An RPC client may never answer a question.
const RPC_QUESTION_MS = 300_000;

/** @typedef {{file(): string | undefined, caller(): {session: string}, relay(): Relay}} Session */

// Oh My Pi loads this file again for each subagent, in the same process, so the sessions are kept on the global.
const shared = /** @type {{[key: symbol]: Map<string, Session> | undefined}} */ (globalThis);
const sessions = (shared[Symbol.for("cu.sessions")] ??= new Map());

/** JSON-RPC over the stdio of a relay, which is started again if it has ended. */
class Relay {
  /** @type {import("node:child_process").ChildProcessWithoutNullStreams | undefined} */
  #child;
  /** @type {Promise<Cu.Results["initialize"]> | undefined} */
  #hello;
  #lastId = 0;
  /** @type {Map<number | undefined, (reply: Cu.Message) => void>} */
  #replies = new Map();
  /** @type {Map<number, AbortController>} */
  #serving = new Map();

  /** @param {string} harness @param {Cu.Handlers} handlers */
  constructor(harness, handlers) {
    this.harness = harness;
    this.handlers = handlers;
  }

  /** Gives the answer to `initialize`. */
  connect() {
    return (this.#hello ??= this.#start());
  }

  /** @param {string} name @param {object} args @param {object} [meta] @param {AbortSignal} [signal] */
  async call(name, args, meta, signal) {
    await this.connect();
    return this.request("tools/call", { name, arguments: args, _meta: meta }, signal);
  }

  /**
   * The message is written before this returns, since Oh My Pi may exit next.
   * A failure is ignored, because a relay that is down has no turn to end.
   * @param {object} [fields]
   */
  report(fields) {
    return this.request("tools/call", { name: "host_event", arguments: fields }).catch(() => {});
  }

  /**
   * @template {keyof Cu.Results} Method
   * @param {Method} method @param {object} params @param {AbortSignal} [signal]
   * @returns {Promise<Cu.Results[Method]>}
   */
  request(method, params, signal) {
    return new Promise((resolve, reject) => {
      if (!this.#child) throw new Error("cu is not running");
      signal?.throwIfAborted();
      const id = ++this.#lastId;
      /** @param {Cu.Message} reply */
      const settle = ({ result, error }) => {
        this.#replies.delete(id);
        signal?.removeEventListener("abort", abort);
        if (error) reject(new Error(error.message));
        else resolve(result);
      };
      const abort = () => {
        this.#send({ method: "notifications/cancelled", params: { requestId: id } });
        settle({ error: { message: signal?.reason?.name === "TimeoutError" ? "cu did not answer" : "Interrupted" } });
      };
      this.#replies.set(id, settle);
      signal?.addEventListener("abort", abort);
      this.#send({ id, method, params });
    });
  }

  /** The relay ends its turns when its input closes. It is detached, so it outlives the harness to do that. */
  close() {
    this.#child?.stdin.end();
  }

  async #start() {
    const [program, ...args] = SETUP.command;
    const child = (this.#child = spawn(program, [...args, this.harness], {
      env: { ...process.env, ...SETUP.environment },
      detached: process.platform !== "win32",
      windowsHide: true,
    }));
    let unfinished = "";
    let lastWords = "";
    /** @param {string} why */
    const gone = (why) => {
      if (this.#child !== child) return;
      this.#child = this.#hello = undefined;
      for (const question of this.#serving.values()) question.abort();
      for (const settle of this.#replies.values()) settle({ error: { message: `cu ended: ${why}` } });
    };
    child.on("error", (error) => gone(error.message));
    child.on("exit", (code, signal) => gone(lastWords.trim() || (signal ?? `exit code ${code}`)));
    child.stdin.on("error", () => {});
    child.stderr.setEncoding("utf8").on("data", (text) => (lastWords = (lastWords + text).slice(-500)));
    // Lines are split here because readline also ends one at U+2028, which JSON may hold.
    child.stdout.setEncoding("utf8").on("data", (text) => {
      const lines = text.split("\n");
      lines[0] = unfinished + lines[0];
      unfinished = lines.pop();
      for (const line of lines) this.#receive(JSON.parse(line));
    });
    const hello = {
      protocolVersion: "2025-11-25",
      capabilities: { elicitation: { form: {} } },
      clientInfo: { name: this.harness, version: "1" },
    };
    const greeting = await this.request("initialize", hello, AbortSignal.timeout(START_MS)).catch((error) => {
      child.kill();
      throw error;
    });
    this.#send({ method: "notifications/initialized" });
    return greeting;
  }

  /** @param {Cu.Message} message */
  #send(message) {
    this.#child?.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  }

  /** @param {Cu.Message} message */
  async #receive(message) {
    const { id, method, params } = message;
    if (!method) return this.#replies.get(id)?.(message);
    if (method === "notifications/cancelled") return this.#serving.get(params.requestId)?.abort();
    if (id === undefined) return;
    const serving = new AbortController();
    this.#serving.set(id, serving);
    let reply;
    try {
      if (!Object.hasOwn(this.handlers, method)) throw new Error(`unknown method ${method}`);
      reply = { result: await this.handlers[method](params, serving.signal) };
    } catch (error) {
      reply = { error: { code: -32000, message: error.message } };
    }
    if (this.#serving.get(id) === serving) this.#serving.delete(id);
    if (!serving.signal.aborted) this.#send({ id, ...reply });
  }
}

/**
 * What the relay can ask of the person. `current()` gives the harness's latest context.
 * @param {() => Pi.Context} current
 */
function userInterface(current) {
  /** @type {Promise<unknown>} */
  let lastQuestion = Promise.resolve();
  return {
    /**
     * cu's forms have one field, a list of choices.
     * @param {Cu.Question} question @param {AbortSignal} signal
     */
    async "elicitation/create"({ message, requestedSchema }, signal) {
      const { hasUI, mode, ui } = current();
      if (!hasUI) throw new Error("there is no screen");
      const [[field, { enum: values, enumNames: labels, default: preselected }]] = Object.entries(requestedSchema.properties);
      const initialIndex = Math.max(0, values.indexOf(preselected ?? ""));
      const options = { signal, initialIndex, timeout: mode === "rpc" ? RPC_QUESTION_MS : undefined };
      // Oh My Pi cuts the first line to fit its frame, and the end of a name is what tells sites apart.
      const title = `Computer use\n${message}`;
      // Questions are asked one at a time, since a second list would replace the first.
      const asked = lastQuestion.then(() => (signal.aborted ? undefined : ui.select(title, labels, options)));
      lastQuestion = asked.catch(() => {});
      const chosen = values[labels.indexOf((await asked) ?? "")];
      return chosen === undefined ? { action: "cancel" } : { action: "accept", content: { [field]: chosen } };
    },
    /** @param {{text: string}} request */
    "cu/appendToDraft"({ text }) {
      const { ui } = current();
      const draft = ui.getEditorText();
      ui.setEditorText(draft + (/\S$/.test(draft) ? " " : "") + text);
      return {};
    },
  };
}

/** @param {Pi.Context} ctx */
function parentOf({ sessionManager }) {
  const file = sessionManager.getHeader()?.parentSession;
  return file ? [...sessions.values()].find((other) => other.file() === file) : undefined;
}

/** @param {Pi.Api} pi */
export default function (pi) {
  const omp = "zod" in pi;
  // These are set when the session starts.
  /** @type {Pi.Context} */
  let context;
  /** @type {Relay} */
  let relay;
  /** @type {string} */
  let id;
  /** For a subagent, the session that started it. @type {Session | undefined} */
  let parent;
  /** For a subagent, the id of the session that the person sees. @type {string} */
  let root;
  let offered = false;
  let instructions = SETUP.rule;
  const self = { file: () => context.sessionManager.getSessionFile(), caller, relay: () => relay };

  /** Says who is calling. The id is read each time, since Oh My Pi keeps this instance when it switches session. */
  function caller(latest = context) {
    context = latest;
    const now = context.sessionManager.getSessionId();
    if (now !== id) {
      if (id) leave();
      sessions.set((id = now), self);
    }
    return named();
  }
  const named = () => (parent ? { session: root, agent: id } : { session: id });
  /** @param {string} event @param {Pi.Context} ctx @param {object} [fields] */
  const report = (event, ctx, fields) => relay?.report({ event, ...caller(ctx), ...fields });

  /** @param {Pi.Context} ctx @param {boolean} interrupted */
  async function endTurn(ctx, interrupted) {
    const { ui } = ctx;
    const reply = await report("turn.ended", ctx, { interrupted });
    const notice = reply && !reply.isError && JSON.parse(reply.content[0].text).systemMessage;
    if (notice) ui.notify(notice, "info");
  }

  function leave() {
    sessions.delete(id);
    relay.report({ event: "session.ended", ...named() });
  }

  /** @param {Cu.Tool} tool */
  function offer({ name, description, inputSchema }) {
    pi.registerTool({
      name,
      label: name,
      description,
      parameters: inputSchema,
      ...(omp ? { loadMode: "essential", concurrency: "exclusive" } : { executionMode: "sequential" }),
      async execute(_callId, args, signal, _onUpdate, ctx) {
        const { content, isError } = await relay.call(name, args, { "cu/caller": caller(ctx) }, signal);
        return { content, isError, details: {} };
      },
    });
  }

  async function offerTools() {
    try {
      instructions = (await relay.connect()).instructions;
      (await relay.request("tools/list", {})).tools.forEach(offer);
      offered = true;
    } catch (error) {
      context.ui.notify(`Computer use is unavailable (${error.message}). Run cu doctor.`, "warning");
    }
  }

  /** @param {string} line @param {Pi.Context} ctx */
  async function command(line, ctx) {
    try {
      const fields = { event: "command", ...caller(ctx), line, mid_turn: !ctx.isIdle() };
      const { content, isError } = await relay.call("host_event", fields);
      ctx.ui.notify(content[0].text, isError ? "error" : "info");
    } catch (error) {
      ctx.ui.notify(error.message, "error");
    }
  }

  // The relay starts only here, because Pi also loads extensions in runs that have no session.
  pi.on("session_start", (_event, ctx) => {
    // The user's and the project's copy of this file may both be loaded.
    if (relay || sessions.has(ctx.sessionManager.getSessionId())) return;
    parent = omp ? parentOf(ctx) : undefined;
    if (parent) root = parent.caller().session;
    // A subagent has no screen, so it shares its parent's relay, whose questions the person sees.
    relay = parent ? parent.relay() : new Relay(omp ? "omp" : "pi", userInterface(() => context));
    caller(ctx);
    pi.registerCommand("cu", { description: "Computer use: stop, pick, apps", handler: command });
    // This is not awaited, because Oh My Pi drops an Enter that is pressed while this handler runs.
    // If it fails, the next prompt says so.
    relay.connect().catch(() => {});
  });

  pi.on("before_agent_start", async (event) => {
    if (!relay) return;
    // Tools are registered in this handler, since only then does Oh My Pi wait for them to become active.
    if (!offered) await offerTools();
    if (omp) return { systemPrompt: [...event.systemPrompt, instructions] };
    event.systemPromptOptions.sections.cu = instructions;
  });
  pi.on("agent_start", (_event, ctx) => void report("turn.started", ctx));

  if (omp) {
    pi.on("session_switch", (_event, ctx) => void (relay && caller(ctx)));
    pi.on("agent_end", ({ willContinue, messages }, ctx) => {
      const aborted = messages.findLast(({ role }) => role === "assistant")?.stopReason === "aborted";
      if (!willContinue) endTurn(ctx, aborted).catch(() => {});
    });
  } else {
    // Pi also sends agent_end between retries, so only agent_settled means that the turn is over.
    pi.on("agent_settled", ({ aborted }, ctx) => void endTurn(ctx, aborted).catch(() => {}));
  }

  pi.on("session_shutdown", () => {
    if (!relay) return;
    if (parent) return leave();
    sessions.delete(id);
    relay.close();
  });
}
