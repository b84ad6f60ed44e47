// The marketplace plugin's mod. It runs the mod that `cu setup` installs, and does what setup would have done.
import { register as registerMod } from '../src/cu_adapter_claude_code/mod/hooks/register.js'

const BUILD_MS = 600_000
/** @type {Promise<{registered?: boolean, instruction?: string}> | undefined} */
let prepared

/** @param {Claude.Host} $ */
async function prepare($) {
  const start = `${$.plugin.root}/adapters/claude_code/marketplace/start.py`
  const { exitCode, stdout, stderr } = await $.process.run(['python3', '-I', start, 'prepare'], { timeoutMs: BUILD_MS })
  if (exitCode === 0) return JSON.parse(stdout)
  $.ui.log(stderr)
  return {}
}

/** @param {Claude.On} on */
export const register = on => {
  // The first start builds an environment, which takes longer than Claude Code waits for a server.
  on('mcp.connect', { server: 'plugin:cu:cu' }, async ($, e, next) => {
    if (!(await (prepared ??= prepare($))).registered) return next(e)
    return { value: { isConnected: false, reason: 'disabled', message: '`cu setup` has registered the same server.' } }
  })
  on('prompt.submit', async ($, e, next) => {
    if (!(await (prepared ??= prepare($))).registered) await $.mcp.connect('cu')
    return next(e)
  })
  on('prompt.context', async ($, e, next) => {
    const [{ instruction }, context] = [await (prepared ??= prepare($)), await next(e)]
    return instruction ? { ...context, blocks: [...context.blocks, { name: 'computerUse', text: instruction }] } : context
  })
  registerMod(on)
}
