import { destination, type Logger, pino } from 'pino'
import type { Configuration } from './configuration/schema.js'
import { redactorOf } from './configuration/secrets.js'
import { type FaultPoint, openDatabase } from './db/database.js'
import { IN_MEMORY } from './db/sqlite.js'
import { createCommandServer } from './http/command-server.js'
import { type Clock, systemClock } from './kernel/clock.js'
import { isInMemory, isLasting, type Purpose } from './kernel/purpose.js'
import type { Operation } from './kernel/operation.js'
import { clearOwnerAddress, writeOwnerAddress } from './kernel/owner-address.js'
import { packagePath } from './kernel/package.js'
import { Workers } from './kernel/workers.js'
import type { Tracing } from './monitoring/tracing.js'
import { useUtc } from './text/liquid/dates.js'
import { Outbound } from './tools/outbound.js'
import type { Redact } from './tools/secrets.js'
import { joinCluster, wire } from './wiring.js'

/** A stop ends within the 10 s that Docker and most others allow between SIGTERM and SIGKILL. */
const GRACE_MS = 8000
const MOST_UNWRITTEN_LOG_BYTES = 16 * 1024 * 1024

/** What a command or a test may put in place of the real thing. */
export interface AppOptions {
  clock?: Clock
  logger?: Logger
  /** The file descriptor that the log goes to; standard output by default. */
  logTo?: number
  faultPoint?: FaultPoint
  purpose?: Purpose
}

export interface App {
  operations: Operation[]
  logger: Logger
  /** For a command: calls the address that `listen` gave, within this process. */
  fetch?: (url: string, init: RequestInit) => Promise<Response>
  /** Starts serving and takes up unfinished executions. Gives the address. */
  listen: () => Promise<string>
  /** Advances an execution that an earlier process left, though the purpose is one command. */
  takeUp: (executionId: string) => void
  /** Calls in flight get `graceMs`. What is cut off then is taken up at the next start. */
  close: (graceMs?: number) => Promise<void>
}

function openLog({ log: { level } }: Configuration, descriptor: number, redact: Redact): Logger {
  // A log on a full disk must neither end the service nor pile up in its memory.
  const sink = destination({ dest: descriptor, maxLength: MOST_UNWRITTEN_LOG_BYTES }).on('error', () => {})
  // A log that has failed is destroyed at exit, since pino would try to write the rest for ever.
  sink.once('error', () => process.prependOnceListener('exit', () => sink.destroy()))
  return pino({ level, hooks: { streamWrite: redact } }, sink)
}

/** Tracing's packages are loaded only where it is turned on. */
async function openTracing({ tracing, providers }: Configuration, logger: Logger): Promise<Tracing | undefined> {
  if (!tracing) return undefined
  const { startTracing } = await import('./monitoring/tracing.js')
  return startTracing(tracing, providers, logger)
}

/** Opens the database and reads the definition folders. Nothing listens or runs until `listen`. */
export async function createApp(configuration: Configuration, options: AppOptions = {}): Promise<App> {
  useUtc()
  const redact = redactorOf(configuration)
  const { clock = systemClock, logTo = 1, logger = openLog(configuration, logTo, redact), faultPoint } = options
  const { purpose = 'service' } = options
  const { url: sharedUrl, path: ownPath } = configuration.database
  const isScratch = isInMemory(purpose)
  const path = isScratch || sharedUrl ? undefined : ownPath
  const db = await openDatabase(isScratch ? IN_MEMORY : (sharedUrl ?? ownPath), faultPoint)
  const [workers, outbound] = [new Workers(configuration.limits), new Outbound(configuration.proxies)]
  const release = (): Promise<unknown> => Promise.all([workers.close(), outbound.close(), db.close()])
  try {
    if (path) await clearOwnerAddress(path)
    const tracing = await openTracing(configuration, logger)
    const cluster = isScratch ? undefined : await joinCluster(configuration, db)
    const foundation = {
      db,
      run: workers.run,
      runNow: workers.runNow,
      outbound,
      clock,
      logger,
      redact,
      tracing,
      cluster,
    }
    const { serving, monitor, driver, takeUp, mcpServers, traffic, duties, retention, triggers, loadDefinitions } =
      wire(configuration, foundation)
    // The shipped definitions' warnings, such as that a judge has no model yet, are nothing for a newcomer to act on.
    for (const warning of await loadDefinitions())
      logger[warning.startsWith(packagePath('config')) ? 'debug' : 'warn'](warning)
    const http = isLasting(purpose)
      ? await (await import('./http/server.js')).createHttpServer(configuration, serving, logger)
      : createCommandServer(configuration, serving, logger)
    return {
      operations: serving.operations,
      logger,
      fetch: http.fetch,
      async listen() {
        await driver.connect?.()
        await cluster?.bus.start()
        const url = await http.listen()
        // A full disk must not keep the service from starting. It only hides it from other commands.
        if (path)
          await writeOwnerAddress(path, { url, pid: isLasting(purpose) ? process.pid : undefined }).catch(
            (err: unknown) => logger.warn({ err }, 'The address was not written'),
          )
        takeUp(isLasting(purpose) ? undefined : [])
        if (isLasting(purpose) && retention) duties.add(retention)
        if (purpose === 'service') triggers.serve()
        if (!isScratch) await monitor.start()
        duties.start()
        return url
      },
      takeUp: (executionId) => takeUp([executionId]),
      async close(graceMs = GRACE_MS) {
        const stopped = Promise.all([
          path && clearOwnerAddress(path),
          http.close(graceMs),
          duties.stop(),
          driver.stop(graceMs),
          monitor.webhooks.stop(graceMs),
        ])
        traffic.stop()
        await stopped
        await Promise.all([mcpServers.close(), monitor.stop(), cluster?.bus.stop()])
        await release()
      },
    }
  } catch (error) {
    await release()
    throw error
  }
}
