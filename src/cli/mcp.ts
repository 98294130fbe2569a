import { randomUUID } from 'node:crypto'
import { setTimeout as sleep } from 'node:timers/promises'
import type { Configuration } from '../configuration/schema.js'
import { DatabaseInUse, PortInUse, StartupError } from '../kernel/errors.js'
import { readOwnerAddress } from '../kernel/owner-address.js'
import { messageOf } from '../kernel/wording.js'
import type { Upstream } from '../mcp/relay.js'
import { type CreateService, type Service, stopSignal } from './serve.js'

const WATCH_EVERY_MS = 1000
const RETRY_EVERY_MS = 100
/** Long enough for an owner to start, or to finish stopping. */
const FIND_WITHIN_MS = 20_000

/** Finds the service that owns the database, and becomes it when there is none. */
class Ownership {
  readonly #configuration: Configuration
  readonly #createService: CreateService
  readonly #apiKey = process.env.STEPGATE_API_KEY || undefined
  #own?: Upstream & { service: Service }
  #finding?: Promise<Upstream>

  constructor(configuration: Configuration, createService: CreateService) {
    this.#configuration = configuration
    this.#createService = createService
  }

  readonly find = (): Promise<Upstream> => (this.#finding ??= this.#search().finally(() => (this.#finding = undefined)))

  get isOwner(): boolean {
    return this.#own !== undefined
  }

  async close(): Promise<void> {
    await this.#finding?.catch(() => {})
    await this.#own?.service.close()
  }

  async #search(): Promise<Upstream> {
    const { server, database } = this.#configuration
    for (const deadline = Date.now() + FIND_WITHIN_MS; !this.#own; await sleep(RETRY_EVERY_MS)) {
      try {
        // Two clients with two databases may both have the default port.
        return await this.#become(server.port).catch((error: unknown) =>
          error instanceof PortInUse ? this.#become(0) : Promise.reject(error),
        )
      } catch (error) {
        if (!(error instanceof DatabaseInUse)) throw error
      }
      const url = await readOwnerAddress(database.path)
      if (url) return { url, apiKey: this.#apiKey }
      if (Date.now() > deadline)
        throw new StartupError(`Another process holds ${database.path}, and has not said where it listens.`)
    }
    return this.#own
  }

  async #become(port: number): Promise<Upstream> {
    const server = { ...this.#configuration.server, host: '127.0.0.1', port }
    // Whoever may open the database needs no key to be let in by its own process.
    const { auth } = this.#configuration
    const ownKey = typeof auth === 'object' && !this.#apiKey ? randomUUID() : undefined
    const { withAdminKey } = await import('../configuration/environment.js')
    // Standard output is the protocol's.
    const service = await this.#createService(
      { ...this.#configuration, server, auth: withAdminKey(auth, ownKey, 'local') },
      { logTo: process.stderr.fd },
    )
    try {
      this.#own = { service, url: await service.listen(), apiKey: this.#apiKey ?? ownKey }
      return this.#own
    } catch (error) {
      await service.close()
      throw error
    }
  }
}

/** Serves MCP on standard input and output, until the input ends. */
export async function mcp(configPath: string | undefined, createService: CreateService): Promise<void> {
  const ended = Promise.race([
    stopSignal(),
    new Promise((resolve) => process.stdin.once('end', resolve).once('close', resolve)),
  ])
  const [{ loadConfiguration }, { Relay }] = await Promise.all([
    import('../configuration/load.js'),
    import('../mcp/relay.js'),
  ])
  const ownership = new Ownership(loadConfiguration(configPath, process.env), createService)
  const relay = new Relay(ownership.find)
  let { url: known } = await ownership.find()
  relay.start()

  // An owner's client may quit at any time, and the executions must go on even if ours asks nothing.
  async function watch(): Promise<void> {
    const { url } = await ownership.find()
    if (ownership.isOwner) clearInterval(timer)
    if (url !== known || ownership.isOwner) await relay.reconnect()
    known = url
  }
  const timer = ownership.isOwner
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
