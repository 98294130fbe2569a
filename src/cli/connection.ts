// Every command calls operations through the client library, wherever they are served.
import { type Client, createClient } from '../client/index.js'
import { loadConfiguration } from '../configuration/load.js'
import type { Configuration } from '../configuration/schema.js'
import type { Purpose } from '../kernel/purpose.js'
import { DEFAULT_LIMITS, type Limits } from '../kernel/limits.js'
import { messageOf } from '../kernel/wording.js'
import { wrongUsage } from './outcome.js'
import { API_KEY, Ownership } from './ownership.js'
import type { CreateService } from './serve.js'
import { warnOfUnreadConfiguration } from './unread-configuration.js'

export interface CommonOptions {
  config?: string
  url?: string
  json?: boolean
}

export interface Connection {
  client: Client
  limits: Limits
  /** The operations run in this process, and end with it. */
  isOwnProcess: () => boolean
  /** Makes sure that the execution advances, even if this process has to take over the database for that. */
  attend: (executionId: string) => void
}

export type Connect = <Result>(
  purpose: Purpose,
  use: (connection: Connection) => Promise<Result>,
  adjust?: (configuration: Configuration) => Configuration,
) => Promise<Result>

function toAddress(baseUrl: string): Connection {
  try {
    const client = createClient({ baseUrl, apiKey: API_KEY, retryDelayMs: 100 })
    return { client, limits: DEFAULT_LIMITS, isOwnProcess: () => false, attend: () => {} }
  } catch (error) {
    throw wrongUsage(`--url: ${messageOf(error)}`)
  }
}

async function toOwner(ownership: Ownership, limits: Limits): Promise<Connection> {
  let upstream = await ownership.find()
  let attended: string | undefined
  let isInDoubt = false
  const baseUrl = upstream.url

  /** The owner may be another command, which leaves when it is done. So after a failure it is looked for again. */
  async function credential(): Promise<string | undefined> {
    if (isInDoubt) {
      upstream = await ownership.find()
      if (attended) ownership.own?.takeUp(attended)
    }
    isInDoubt = false
    return upstream.apiKey
  }
  async function request(url: string, init: RequestInit): Promise<Response> {
    const send = ownership.own?.fetch ?? fetch
    const response = await send(upstream.url + url.slice(baseUrl.length), init).catch((error: unknown) => {
      isInDoubt = true
      throw error
    })
    isInDoubt ||= response.status === 503
    return response
  }
  return {
    // An owner that is stopping refuses requests for up to 8 s.
    client: createClient({
      baseUrl,
      apiKey: credential,
      fetch: request,
      retries: ownership.own ? 1 : 12,
      retryDelayMs: 5,
    }),
    limits,
    isOwnProcess: () => ownership.own !== undefined,
    attend(executionId) {
      attended = executionId
      ownership.own?.takeUp(executionId)
    },
  }
}

export function connector({ config, url }: CommonOptions, createService: CreateService): Connect {
  return async (purpose, use, adjust = (configuration) => configuration) => {
    if (url && purpose !== 'trial') return use(toAddress(url))
    warnOfUnreadConfiguration(config)
    const configuration = loadConfiguration(config, process.env)
    const ownership = new Ownership(adjust(configuration), createService, purpose)
    try {
      return await use(await toOwner(ownership, configuration.limits))
    } finally {
      await ownership.close()
    }
  }
}

/** Leaves the definition folders out for a command that uses none, so that a faulty file does not stop it. */
export const withoutDefinitions = (configuration: Configuration): Configuration => ({
  ...configuration,
  definitions: [],
})
