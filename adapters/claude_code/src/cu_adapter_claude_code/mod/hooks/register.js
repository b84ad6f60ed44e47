// cu's mod. It reports what Claude Code does and shows what cu asks: what either means is decided in cu.

// The server has the first name after `cu setup`, and the second as part of the marketplace plugin.
const SERVERS = ['cu', 'plugin:cu:cu']
const PANE = 'computer-use-apps'

/** @typedef {{label: string, revoke?: string}} AppLine */

/** @type {string | undefined} */
let server
/** @type {{groups: {heading: string, lines: AppLine[]}[], outcome: string, failed: boolean, submitted: number}} */
let apps = { groups: [], outcome: '', failed: false, submitted: 0 }

/** @param {Claude.Host} $ @param {object} report */
async function call($, report) {
  if (server) return $.mcp.call(server, 'host_event', report, { asApp: true })
  for (const name of SERVERS) {
    const result = await $.mcp.call(name, 'host_event', report, { asApp: true }).catch(() => {})
    if (!result) continue
    server = name
    return result
  }
  throw new Error('cu is not connected. See /mcp.')
}

/** @param {Claude.Host} $ @param {object} fields */
async function send($, fields) {
  const { content, isError } = await call($, { session: await $.session.id(), ...fields })
  if (isError) throw new Error(content[0].text)
  return content[0].text
}

/** @param {Claude.Host} $ @param {object} fields */
async function report($, fields) {
  try {
    const { systemMessage } = JSON.parse(await send($, fields))
    if (systemMessage) $.ui.log(systemMessage)
  } catch {
    // The server is down, so it has no turn to end.
  }
}

/**
 * cu's forms have one field, a list of choices. Claude Code's own form needs five keys to pick one.
 * @param {Claude.Host} $ @param {Claude.Events['classic.Elicitation']} e
 * @param {Claude.Next<'classic.Elicitation'>} next
 */
async function ask($, e, next) {
  const [field, { enum: values, enumNames: labels } = {}] = Object.entries(e.requested_schema?.properties ?? {})[0] ?? []
  if (!SERVERS.includes(e.mcp_server_name) || !labels || labels.length > 4) return next(e)
  let label = ''
  try {
    label = await $.ui.ask(e.message, { header: 'Computer use', options: labels })
    // The list also takes typed text, and a typed "yes" does not say for how long.
    if (!labels.includes(label)) {
      label = await $.ui.ask(`Choose one of the listed answers.\n${e.message}`, { header: 'Computer use', options: labels })
    }
  } catch (error) {
    // Anything but a dismissal means that this session cannot show the list.
    if (!error.message.includes('no answer')) return next(e)
  }
  const chosen = values?.[labels.indexOf(label)]
  const result = chosen === undefined ? { action: 'cancel' } : { action: 'accept', content: { [field]: chosen } }
  // A mod can reply to a question only with "decline", so the real answer is sent to cu first.
  await send($, { event: 'answer', message: e.message, result })
  return { block: 'Answered in the list.' }
}

/** @param {Claude.Host} $ @param {string} [args] */
async function changeApps($, args) {
  let outcome = ''
  let failed = false
  let groups = apps.groups
  try {
    if (args) outcome = await send($, { event: 'apps', args })
    groups = JSON.parse(await send($, { event: 'apps', args: 'json' }))
  } catch (error) {
    outcome = error.message
    failed = true
  }
  apps = { groups, outcome, failed, submitted: apps.submitted + (failed ? 0 : 1) }
  $.ui.invalidate('ui.render')
}

/** @param {Claude.Host} $ @param {Claude.Events['ui.render']} e */
function drawApps($, e) {
  const { Box, Text, Button, Input } = $.ui.resolve(e)
  /** @param {string} heading @param {AppLine} app */
  const line = (heading, { label, revoke }) =>
    h(Box, { gap: 1, paddingLeft: 2 },
      h(Text, {}, label),
      revoke && h(Button, { key: `${heading} ${revoke}`, label: 'Revoke', onPress: () => changeApps($, `revoke ${revoke}`) }))
  return h(Box, { flexDirection: 'column' },
    h(Input, {
      key: `allow ${apps.submitted}`,
      label: 'Always allow',
      placeholder: "an app's name, id or path",
      submitLabel: 'allow',
      autoFocus: true,
      onSubmit: typed => typed.trim() && changeApps($, `allow ${typed.trim()}`),
    }),
    apps.outcome && h(Text, { color: apps.failed ? 'error' : 'success' }, apps.outcome),
    !apps.groups.length && h(Text, { dimColor: true }, 'No app is allowed yet.'),
    ...apps.groups.flatMap(({ heading, lines }) => [h(Text, { bold: true }, heading), ...lines.map(each => line(heading, each))]))
}

/** @param {Claude.On} on */
export const register = on => {
  on('turn.start', async ($, e, next) => {
    await report($, { event: 'turn.start', agent: e.agentId, turn: e.turnId })
    return next(e)
  })
  on('turn.complete', async ($, e, next) => {
    await report($, { event: 'turn.complete', agent: e.agentId, turn: e.turnId, reason: e.reason })
    return next(e)
  })
  on(
    'tool.call',
    {
      tool: [
        'mcp__cu__js', 'mcp__cu__js_reset', 'mcp__cu__browser_js',
        'mcp__plugin_cu_cu__js', 'mcp__plugin_cu_cu__js_reset', 'mcp__plugin_cu_cu__browser_js',
      ],
    },
    async ($, e, next) => {
      await report($, { event: 'tool.call', agent: e.agentId, call: e.tool_use_id })
      return next(e)
    },
  )
  on('session.end', async ($, e, next) => {
    await report($, { event: 'session.end', session: e.sessionId })
    return next(e)
  })
  on('classic.Elicitation', ($, e, next) => ask($, e, next))

  on('session.start', async ($, e, next) => {
    await $.command.register({ name: PANE, description: 'See, allow and revoke the apps that Claude may use' })
    return next(e)
  })
  // The command takes no arguments and only opens the pane, so whatever runs it can grant nothing.
  on('command.run', { command: 'computer-use-apps' }, async $ => {
    await changeApps($)
    const rows = apps.groups.reduce((sum, group) => sum + 1 + group.lines.length, 6)
    const opened = await $.ui.open({ id: PANE, title: 'Computer use apps', focus: true, closeOnEscape: true, rows })
    if (opened.isPlaced) return {}
    return { text: apps.outcome || (await send($, { event: 'apps', args: '' })) }
  })
  on('ui.render', { component: 'Pane', requestId: 'computer-use-apps' }, ($, e) => drawApps($, e))
}
