// The trusted worker: the desktop and browser services. It dies with the kernel, and its turn-end handlers with it.
import fs from 'node:fs'
import path from 'node:path'
import { addToToml, home, inWorld, note, quirks, read, sleep, tomlList, write } from './world.mjs'

const APP_STORE = path.join(
  process.env.HOME,
  'Library/Group Containers/2DC432GLL2.com.openai.sky.CUAService/Library/Application Support/Software/ComputerUseAppApprovals.json',
)
const parent = process.ppid
const sitesInMemory = new Set()

export class Services {
  meta = {}
  surface = null
  #browserTurns = new Set()

  constructor(elicit) {
    this.elicit = elicit
  }

  get #ids() {
    const sent = this.meta['x-codex-turn-metadata'] ?? {}
    return { session: sent.thread_source === 'subagent' ? sent.thread_id : sent.session_id, turn: sent.turn_id }
  }

  #need(service) {
    const trusted = process.env.NODE_REPL_TRUSTED_SERVICES
    if (trusted && !JSON.parse(trusted)[service]) throw new Error(`Trusted RPC service is not configured: ${service}`)
    const records = service === 'sky' ? ['ended', 'told'] : ['ended']
    if (this.#ids.turn && records.some(record => fs.existsSync(inWorld(record, this.#ids.turn)))) {
      throw new Error('Computer Use is unavailable because the current turn ended. Stop your work.')
    }
  }

  async #desktop() {
    this.#need('sky')
    if (!quirks().onMac && this.meta['codex/sandbox-state-meta']?.permissionProfile.type !== 'disabled') {
      throw new Error('Could not connect to X11 server: Operation not permitted')
    }
    // The service wants the app's own Node as node_repl's parent. On an Intel Mac the app has no service.
    const { STAND_IN_SIGNED_PID: signed, SKY_CUA_SERVICE_PATH: service } = process.env
    if (Number(signed) !== parent || (service && !fs.existsSync(service))) throw new Error('Sky Computer Use native pipe startup failed')
    if (quirks().appError) throw new Error(quirks().appError)
    while (quirks().appsBlock) await sleep(50)
  }

  #browser() {
    this.#need('browser')
    const { session, turn } = this.#ids
    if (!session || !turn) throw new Error('Missing required Codex turn metadata: session_id, turn_id')
    if ('BROWSER_USE_ACCESS_EXECUTOR_ID' in process.env && !quirks().hostVouches) throw new Error('The browser access host is unavailable.')
    if (quirks().browserError) throw new Error(quirks().browserError)
    this.surface = { kind: 'browserUse', backend: 'chrome' }
    return { session, turn }
  }

  async listApps() {
    await this.#desktop()
    return [{ id: 'com.apple.Notes' }]
  }

  async useApp(app, tool_name, at) {
    await this.#desktop()
    const store = JSON.parse(read(APP_STORE) || '{"approvedBundleIdentifiers": []}')
    const sessionFile = path.join(home, 'computer-use/sessions', `${this.#ids.session}.toml`)
    if (![...store.approvedBundleIdentifiers, ...tomlList(sessionFile, 'allowed')].includes(app)) {
      const answer = await this.elicit(`Allow Computer Use to use "${app}"?`, {
        connector_id: 'computer-use',
        persist: ['session', 'always'],
        riskLevel: 'low',
        ...quirks().risk,
        tool_name,
        tool_params: { app },
        tool_params_display: [{ name: 'app', display_name: 'App', value: app.split('.').pop() }],
      })
      if (answer.action !== 'accept') throw new Error(`Computer Use was not approved to use ${app}`)
      if (answer._meta?.persist === 'session') addToToml(sessionFile, 'apps', 'allowed', app)
      if (answer._meta?.persist === 'always') {
        store.approvedBundleIdentifiers.push(app)
        write(APP_STORE, JSON.stringify(store))
      }
    }
    this.surface = { kind: 'computerUse', app: { kind: 'appId', appId: app } }
    while (quirks().appIsBusy) await sleep(50)
    if (tool_name === 'click') note('click', { app, at })
    const hasKey = character => character <= '\x7f' && !quirks().keyless?.includes(character)
    if (tool_name === 'type_text') note('text', { how: 'typed', text: [...at].filter(hasKey).join('') })
    if (tool_name === 'paste') note('text', { how: 'pasted', text: at })
  }

  async record() {
    await this.#desktop()
    const answer = await this.elicit('Allow Computer Use to record computer audio?', {
      connector_id: 'computer-use',
      persist: ['session'],
      riskLevel: 'high',
      tool_name: 'start_audio_recording',
      tool_params: { app: 'computer-audio' },
    })
    if (answer.action !== 'accept') throw new Error('Computer Use was not approved to record computer audio')
  }

  browsers() {
    this.#browser()
    return ['chrome']
  }

  listTabs() {
    this.#browserTurns.add(JSON.stringify(this.#browser()))
    return []
  }

  async visit(origin) {
    const { session } = this.#browser()
    const sessionFile = path.join(home, 'browser/sessions', `${session}.toml`)
    const lasting = path.join(home, 'browser/config.toml')
    const refused = new Error(`Navigation failed. The user has requested that ${origin} should not be used.`)
    if (tomlList(sessionFile, 'denied').includes(origin)) throw refused
    if (!sitesInMemory.has(origin) && ![lasting, sessionFile].some(file => tomlList(file, 'allowed').includes(origin))) {
      const answer = await this.elicit(`Allow Browser use to access ${origin}?`, {
        codex_request_type: 'approval_request',
        connector_id: 'browser-use',
        persist: 'always',
        tool_name: 'access_browser_origin',
        origin,
        tool_params: { origin },
        tool_params_display: [],
      })
      if (answer.action === 'decline') addToToml(sessionFile, 'origins', 'denied', origin)
      if (answer.action !== 'accept') throw refused
      if (answer._meta?.persist === 'always') addToToml(lasting, 'origins', 'allowed', origin)
      else if (/^[A-Za-z0-9_-]{1,128}$/.test(session)) addToToml(sessionFile, 'origins', 'allowed', origin)
    }
    sitesInMemory.add(origin)
    note('visit', { origin })
  }

  async useTab(tab, action, at) {
    const ids = this.#browser()
    while (quirks().tabIsBusy) await sleep(50)
    this.#browserTurns.add(JSON.stringify(ids))
    const file = inWorld('tabs', tab)
    const holder = JSON.parse(read(file) || JSON.stringify(ids))
    if (holder.session !== ids.session) throw new Error(`Tab ${tab} is already part of browser session ${holder.session}`)
    if (holder.attaching) throw new Error('Debugger unattached')
    if (action === 'attach' && quirks().attachBlocks) {
      write(file, JSON.stringify({ ...holder, attaching: true }))
      note('attaching')
      await new Promise(() => {})
    }
    write(file, JSON.stringify(holder))
    if (action === 'click') note('click', { tab, at })
  }

  turnEnded(session, turn) {
    if (!this.#browserTurns.has(JSON.stringify({ session, turn }))) return
    for (const tab of fs.readdirSync(inWorld('tabs'))) {
      const holder = JSON.parse(read(inWorld('tabs', tab)) || '{}')
      if (holder.session === session && holder.turn === turn) fs.rmSync(inWorld('tabs', tab), { force: true })
    }
    write(inWorld('ended', turn), '')
  }
}
