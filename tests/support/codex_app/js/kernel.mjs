// The model's code. Only a declaration of one name at the start of a line, or right after cu's own code, outlives its cell.
import { inspect } from 'node:util'
import vm from 'node:vm'
import { parentPort, workerData } from 'node:worker_threads'

const waiting = new Map()
let calls = 0
let text = ''
let media = []

const native = (operation, ...values) =>
  new Promise((resolve, reject) => {
    waiting.set(++calls, { resolve, reject })
    parentPort.postMessage({ call: calls, operation, values })
  })
const write = value => void (text += typeof value === 'string' ? value : inspect(value))
const JPEG = Buffer.from(workerData.jpeg, 'base64')

const handle = (operation, id) => ({
  id,
  click: at => native(operation, id, 'click', at),
  typeText: text => native(operation, id, 'type_text', text),
  paste: text => native(operation, id, 'paste', text),
  async getScreenshot() {
    await native(operation, id, 'get_app_state')
    media.push({ type: 'image', data: JPEG.toString('base64'), mimeType: 'image/png', _meta: { 'codex/imageDetail': 'original' } })
  },
})
const computer = {
  listApps: () => native('listApps'),
  async getApp(id) {
    await native('useApp', id, 'get_app_state')
    write(`Window: "Main", App: ${id}.\n0 standard window Main`)
    return handle('useApp', id)
  },
  computer: { target: 'mac', ...(workerData.audio && { start_audio_recording: () => native('record') }) },
}
const browser = {
  listBrowsers: async () => (await native('browsers')).map(id => ({ id })),
  getBrowser: async () => ({ tabs: { list: () => native('listTabs') } }),
  async getTab(id) {
    await native('useTab', id, 'attach')
    write(`Browser tab: ${id}`)
    return handle('useTab', id)
  },
  async createBrowserTab(browserId, url) {
    await native('visit', new URL(url).origin)
    return browser.getTab(new URL(url).hostname)
  },
}
const emitAudio = url => void media.push({ type: 'audio', data: url.split(',')[1], mimeType: 'audio/wav' })
const context = vm.createContext({
  cua: { ...(workerData.surfaces.includes('computer') && computer), ...(workerData.surfaces.includes('browser') && browser) },
  nodeRepl: { write, ...(workerData.audio && { emitAudio }) },
  setTimeout,
})

parentPort.on('message', async message => {
  if (message.call) {
    const { resolve, reject } = waiting.get(message.call)
    return message.error ? reject(new Error(message.error)) : resolve(message.value)
  }
  ;[text, media] = ['', []]
  let error
  try {
    await vm.runInContext(`(async () => {${message.code.replace(/(?<=^|\}\)\(\);)(?:const|let|var) (\w+) =/gm, '$1 =')}\n})()`, context)
  } catch (thrown) {
    error = thrown.message
  }
  parentPort.postMessage({ finished: { text, media, error } })
})
