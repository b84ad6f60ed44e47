// The launcher: it parses no MCP, and its child shares its stdio.
import { spawn } from 'node:child_process'

if (!process.env.CUA_REPL_ENABLED_SURFACES) throw new Error('CUA_REPL_ENABLED_SURFACES is required')
const server = spawn(process.env.CUA_REPL_NODE_REPL_PATH, {
  stdio: 'inherit',
  env: { ...process.env, STAND_IN_SIGNED_PID: process.pid },
})
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => server.kill(signal))
server.on('exit', code => process.exit(code ?? 1))
