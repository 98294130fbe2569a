import { loadConfiguration } from '../configuration/load.js'
import { messageOf } from '../kernel/wording.js'
import { Relay } from '../mcp/relay.js'
import { Ownership } from './ownership.js'
import { type CreateService, stopSignal } from './serve.js'
import { warnOfUnreadConfiguration } from './unread-configuration.js'

const WATCH_EVERY_MS = 1000

/** Serves MCP on standard input and output, until the input ends. */
export async function mcp(configPath: string | undefined, createService: CreateService): Promise<void> {
  const ended = Promise.race([
    stopSignal(),
    new Promise((resolve) => process.stdin.once('end', resolve).once('close', resolve)),
  ])
  warnOfUnreadConfiguration(configPath)
  const ownership = new Ownership(loadConfiguration(configPath, process.env), createService, 'mcp')
  const relay = new Relay(ownership.find)
  let { url: known } = await ownership.find()
  relay.start()

  // An owner's client may quit at any time, and the executions must go on even if ours asks nothing.
  async function watch(): Promise<void> {
    const { url } = await ownership.find()
    if (ownership.own) clearInterval(timer)
    if (url !== known || ownership.own) await relay.reconnect()
    known = url
  }
  const timer = ownership.own
    ? undefined
    : setInterval(
        () => void watch().catch((error: unknown) => process.stderr.write(`${messageOf(error)}\n`)),
        WATCH_EVERY_MS,
      )

  await ended
  clearInterval(timer)
  await relay.close()
  await ownership.close()
}
