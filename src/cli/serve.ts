import { setFlagsFromString } from 'node:v8'
import type { Logger } from 'pino'
import type { Configuration } from '../configuration/schema.js'
import type { Purpose } from '../kernel/purpose.js'
import { warnOfUnreadConfiguration } from './unread-configuration.js'

export interface Service {
  logger: { warn: (message: string) => void }
  listen: () => Promise<string>
  fetch?: (url: string, init: RequestInit) => Promise<Response>
  takeUp: (executionId: string) => void
  close: () => Promise<void>
}

export type CreateService = (
  configuration: Configuration,
  options?: { logTo: number; logger?: Logger; purpose: Purpose },
) => Promise<Service>

export function stopSignal(): Promise<unknown> {
  // `on`, not `once`: under `npm start` one Ctrl-C arrives twice, and the second must not cut the stop short.
  return new Promise((resolve) => ['SIGTERM', 'SIGINT'].forEach((signal) => process.on(signal, resolve)))
}

function banner(url: string, { server, defaultModel, database }: Configuration): string {
  return `
Stepgate is running.
  Console   ${server.publicUrl ?? url}/console
  API       ${server.publicUrl ?? url}/docs
  Model     ${defaultModel}
  Database  ${database.url ? 'PostgreSQL' : database.path}

`
}

/** Serves until SIGTERM or SIGINT. */
export async function serve(configPath: string | undefined, createService: CreateService): Promise<void> {
  // V8 may take a burst of requests for long-lived, and then keep all later ones until a full collection.
  setFlagsFromString('--no-allocation-site-pretenuring')
  // V8 collects its young generation at 80% full. At 60% a busy service holds 6 MB less, and at less it slows down.
  setFlagsFromString('--minor-gc-task-trigger=60')
  const stopped = stopSignal()
  const { loadConfiguration } = await import('../configuration/load.js')
  const configuration = loadConfiguration(configPath, process.env)
  const service = await createService(configuration)
  try {
    // The banner and plain warnings are for a person. What collects a supervised service's output expects JSON alone.
    const isWatched = process.stderr.isTTY
    if (!isWatched) warnOfUnreadConfiguration(configPath, (message) => service.logger.warn(message))
    const url = await service.listen()
    if (isWatched) {
      process.stderr.write(banner(url, configuration))
      warnOfUnreadConfiguration(configPath)
    }
    await stopped
  } finally {
    await service.close()
  }
}
