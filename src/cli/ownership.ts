import { randomUUID } from 'node:crypto'
import { setTimeout as sleep } from 'node:timers/promises'
import { withAdminKey } from '../configuration/environment.js'
import type { Configuration } from '../configuration/schema.js'
import { isInMemory, isLasting, type Purpose } from '../kernel/purpose.js'
import { DatabaseInUse, PortInUse, StartupError } from '../kernel/errors.js'
import { callableAt, readOwnerAddress, urlOf } from '../kernel/owner-address.js'
import type { Upstream } from '../mcp/relay.js'
import type { CreateService, Service } from './serve.js'

const RETRY_EVERY_MS = 100
/** Long enough for an owner to start, or to finish stopping. */
const FIND_WITHIN_MS = 20_000

/** What a command sends to a service that is not its own. */
export const API_KEY = process.env.STEPGATE_API_KEY?.trim() || undefined

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0)
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM'
  }
}

function answersAt(url: string): Promise<boolean> {
  return fetch(`${url}/health`, { method: 'HEAD' }).then(
    () => true,
    () => false,
  )
}

/** On PostgreSQL nobody owns the database, and the instance at the configured address serves. */
async function findInstance({ server }: Configuration, purpose: Purpose): Promise<string | undefined> {
  const url = callableAt(urlOf(server.host, server.port))
  // A worker takes any execution's calls, so a command that is soon gone never becomes one.
  return purpose === 'command' || (await answersAt(url)) ? url : undefined
}

/** Goes by the owner's process id. Trying SQLite's lock would be surer, but would keep a service from starting meanwhile. */
async function findLastingOwner({ database }: Configuration): Promise<string | undefined> {
  const owner = await readOwnerAddress(database.path)
  return owner?.pid && isAlive(owner.pid) ? owner.url : undefined
}

/** The address of a service to call without first trying to take the database. */
async function findRunning(configuration: Configuration, purpose: Purpose): Promise<string | undefined> {
  if (purpose === 'trial') return undefined
  // Work that needs no database can do without a service that would refuse it.
  if (purpose === 'scratch' && typeof configuration.auth === 'object' && !API_KEY) return undefined
  if (configuration.database.url) return findInstance(configuration, purpose)
  return purpose === 'scratch' ? findLastingOwner(configuration) : undefined
}

/** Finds the service that owns the database. When there is none, this process serves its `purpose` itself. */
export class Ownership {
  readonly #configuration: Configuration
  readonly #createService: CreateService
  readonly #purpose: Purpose
  #own?: Upstream & { service: Service }
  #finding?: Promise<Upstream>

  constructor(configuration: Configuration, createService: CreateService, purpose: Purpose) {
    this.#configuration = configuration
    this.#createService = createService
    this.#purpose = purpose
  }

  readonly find = (): Promise<Upstream> => (this.#finding ??= this.#search().finally(() => (this.#finding = undefined)))

  /** The service in this process, if it has become one. */
  get own(): Service | undefined {
    return this.#own?.service
  }

  async close(): Promise<void> {
    await this.#finding?.catch(() => {})
    await this.own?.close()
  }

  async #search(): Promise<Upstream> {
    if (this.#own) return this.#own
    const url = await findRunning(this.#configuration, this.#purpose)
    return url ? { url, apiKey: API_KEY } : this.#contend()
  }

  /** Takes the database, or else learns the address of whoever holds it. */
  async #contend(): Promise<Upstream> {
    const { server, database } = this.#configuration
    const deadline = Date.now() + FIND_WITHIN_MS
    for (;;) {
      try {
        // Two clients with two databases may both have the default port.
        return await this.#become(isLasting(this.#purpose) ? server.port : 0).catch((error: unknown) =>
          error instanceof PortInUse ? this.#become(0) : Promise.reject(error),
        )
      } catch (error) {
        if (!(error instanceof DatabaseInUse)) throw error
      }
      const owner = await readOwnerAddress(database.path)
      if (owner) return { url: owner.url, apiKey: API_KEY }
      if (Date.now() > deadline)
        throw new StartupError(`Another process holds ${database.path}, and has not said where it listens.`)
      await sleep(RETRY_EVERY_MS)
    }
  }

  async #become(port: number): Promise<Upstream> {
    const { auth, server } = this.#configuration
    const purpose = this.#purpose
    // Whoever may open the database needs no key to be let in by its own process.
    const ownKey = isInMemory(purpose) || (typeof auth === 'object' && !API_KEY) ? randomUUID() : undefined
    // A task outlives a command, so its link is to where `stepgate serve` will listen.
    const lastingUrl = purpose === 'command' && server.port > 0 ? `http://127.0.0.1:${server.port}` : undefined
    const configuration: Configuration = {
      ...this.#configuration,
      server: { ...server, host: '127.0.0.1', port, publicUrl: server.publicUrl ?? lastingUrl },
      auth: withAdminKey(auth, ownKey, 'local'),
      ...(!isLasting(purpose) && { rateLimit: undefined }),
    }
    const logger = isLasting(purpose) ? undefined : (await import('./command-log.js')).openCommandLog(configuration)
    // Standard output is the command's.
    const service = await this.#createService(configuration, { logTo: process.stderr.fd, logger, purpose })
    try {
      this.#own = { service, url: await service.listen(), apiKey: ownKey ?? API_KEY }
      return this.#own
    } catch (error) {
      await service.close()
      throw error
    }
  }
}
