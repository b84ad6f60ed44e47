// node_repl: the MCP server. It ignores `notifications/cancelled`.
import readline from 'node:readline'
import { Worker } from 'node:worker_threads'
import { Services } from './services.mjs'
import { note, quirks, sleep, surfaces } from './world.mjs'

const JPEG =
  '/9j/4AAQSkZJRgABAQAAAQABAAD/2wBDAP//////////////////////////////////////////////////////////////////////////////////////wAALCAABAAEBAREA/8QAFAABAAAAAAAAAAAAAAAAAAAAA//EABQQAQAAAAAAAAAAAAAAAAAAAAD/2gAIAQEAAD8AR//Z'
const DOCUMENTATION = '## Computer Use\nThe API. After `js execution reset` or `Debugger unattached`, start again.'
const TICK_MS = 10
const version = process.env.BROWSER_USE_CODEX_APP_VERSION
const audio = process.env.SKY_ENABLE_AUDIO === '1' && process.env.NODE_REPL_ENABLE_AUDIO === '1'
const questions = new Map()
const endedTurns = new Set()
let hello, kernel, running
let nextId = 0
let queue = Promise.resolve()

const send = message => process.stdout.write(JSON.stringify({ jsonrpc: '2.0', ...message }) + '\n')
const asText = text => ({ type: 'text', text })
const said = (text, isError = false) => ({ content: [asText(text)], isError })
const inOrder = work => (queue = queue.then(work))

function tools() {
  const annotations = { readOnlyHint: true, destructiveHint: false, openWorldHint: false }
  const tool = (name, description, properties, required, more) => ({
    name,
    description,
    inputSchema: { type: 'object', additionalProperties: false, properties, required },
    annotations,
    ...more,
  })
  const word = { type: 'string', minLength: 1 }
  const lines = Array.from({ length: quirks().descriptionLines ?? 0 }, (_, line) => `\nRule ${line}: mind the gap.`)
  const given = JSON.parse(process.env.NODE_REPL_TOOL_OVERRIDES ?? '{}').tools?.js.description
  const description = given ?? `Drive ${surfaces}${audio ? ' with audio' : ''}, in ${version}.${lines.join('')}`
  const cell = { code: { type: 'string' }, timeout_ms: { type: 'integer', minimum: 1 }, title: { ...word, maxLength: 80 } }
  const end = { hook_event_name: word, session_id: word, turn_id: word }
  // As builds after 26.1013 list it.
  const oneOf = [{ required: ['code'] }, { required: ['completion_summary'] }]
  const either = { inputSchema: { type: 'object', properties: { ...cell, completion_summary: word }, oneOf } }
  return [
    tool('js', description, cell, ['code'], quirks().takesSummaries && either),
    tool('js_add_node_module_dir', 'Add a folder.', { path: word }, ['path']),
    tool('js_reset', 'Reset the kernel.', {}),
    tool('turn_ended', 'End a turn.', end, Object.keys(end), { annotations: { idempotentHint: true }, _meta: { ui: { visibility: [] } } }),
  ]
}

async function elicit(message, meta) {
  if (!hello.capabilities.elicitation) {
    throw new Error('nodeRepl.createElicitation is unavailable because the MCP client does not support form elicitation')
  }
  const id = nextId++
  const _meta = { codex_approval_kind: 'mcp_tool_call', progressToken: id, ...meta }
  send({ id, method: 'elicitation/create', params: { mode: 'form', message, requestedSchema: { type: 'object', properties: {} }, _meta } })
  const answer = await new Promise(resolve => questions.set(id, resolve))
  note('answer', { answer })
  return answer
}

function startKernel(sandbox) {
  const worker = new Worker(new URL('kernel.mjs', import.meta.url), { workerData: { surfaces, audio, jpeg: JPEG } })
  const started = { worker, sandbox, services: new Services(elicit), nativeCalls: 1, isNew: true }
  worker.on('online', () => started.nativeCalls--)
  worker.on('message', async ({ finished, call, operation, values }) => {
    if (kernel !== started) return
    if (finished) return running(finished)
    started.nativeCalls++
    try {
      worker.postMessage({ call, value: await started.services[operation](...values) })
    } catch (error) {
      worker.postMessage({ call, error: error.message })
    }
    started.nativeCalls--
  })
  return started
}

function dropKernel(error) {
  kernel?.worker.terminate()
  kernel = undefined
  running?.({ lost: error })
}

async function js({ code, timeout_ms = 30000 }, meta = {}) {
  note('cell', { code, meta })
  if (quirks().reply) return quirks().reply
  const sandbox = JSON.stringify(meta['codex/sandbox-state-meta'])
  if (kernel && kernel.sandbox !== sandbox) {
    dropKernel()
    return said('js sandbox changed; kernel reset, rerun your request', true)
  }
  const used = (kernel ??= startKernel(sandbox))
  Object.assign(used.services, { meta, surface: { kind: 'computerUse', app: null } })
  let spent = 0
  const timer = setInterval(() => {
    if (used.nativeCalls || (spent += TICK_MS) < timeout_ms) return
    console.error(`timed out: ${code}`)
    dropKernel('js execution timed out; kernel reset, rerun your request')
  }, TICK_MS)
  used.worker.postMessage({ code })
  const { lost, text, media, error } = await new Promise(resolve => (running = resolve))
  clearInterval(timer)
  running = undefined
  if (lost) return said(lost, true)
  const documentation = used.isNew ? [DOCUMENTATION] : []
  used.isNew = false
  if (error !== undefined) return said([error, ...documentation].join('\n'), true)
  const content = [...documentation, ...(text || !media.length ? [text] : [])].map(asText)
  return { content: [...content, ...media], isError: false, _meta: { 'codex/toolSurface': used.services.surface } }
}

async function turnEnded({ hook_event_name, session_id, turn_id }) {
  if (!(hook_event_name && session_id && turn_id)) return said('invalid arguments', true)
  note('ending turn')
  await sleep(quirks().turnEndMs ?? 0)
  if (!endedTurns.has(`${session_id} ${turn_id}`)) kernel?.services.turnEnded(session_id, turn_id)
  endedTurns.add(`${session_id} ${turn_id}`)
  note('turn ended', { hook_event_name, session_id, turn_id })
  return said('{}')
}

async function answer(method, params) {
  if (method === 'initialize') {
    if (quirks().freezesAtStart) process.kill(process.pid, 'SIGSTOP')
    hello = params
    return {
      protocolVersion: '2025-06-18',
      capabilities: { experimental: { 'codex/sandbox-state-meta': {} }, tools: { listChanged: true } },
      serverInfo: { name: 'rmcp', version: '1.5.0' },
      instructions: `Use js, of ${version}.`,
    }
  }
  if (!hello) process.exit(1)
  if (method === 'tools/list') return { tools: tools() }
  if (params?.name === 'js') return inOrder(() => js(params.arguments, params._meta))
  if (params?.name === 'turn_ended') return inOrder(() => turnEnded(params.arguments))
  if (params?.name === 'js_reset') {
    if (!quirks().ignoresReset) dropKernel('js execution reset')
    note('reset')
    return said('js kernel reset')
  }
}

note('start', { version, environment: process.env, cwd: process.cwd() })
process.stdout.on('error', () => {})
readline
  .createInterface({ input: process.stdin })
  .on('line', async line => {
    const { id, method, params, result } = JSON.parse(line)
    if (!method) return questions.get(id)(result ?? { action: 'cancel' })
    if (id === undefined) return
    if (params?.arguments?.title?.length > 80) return send({ id, error: { code: -32602, message: 'title is too long' } })
    const reply = await answer(method, params)
    send(reply ? { id, result: reply } : { id, error: { code: -32601, message: method } })
  })
  // A running cell goes on. Anything else that is under way is lost.
  .on('close', () => setInterval(() => running || process.exit(0), TICK_MS))
