// The connections to Temporal, and this instance's worker.
import { mkdir, readFile, rename, stat, writeFile } from 'node:fs/promises'
import { createRequire } from 'node:module'
import { dirname, join } from 'node:path'
import { fileURLToPath } from 'node:url'
import {
  Client,
  Connection,
  type ConnectionOptions,
  type DataConverter,
  defaultGrpcRetryOptions,
  makeGrpcRetryInterceptor,
} from '@temporalio/client'
import { bundleWorkflowCode, DefaultLogger, NativeConnection, Runtime, Worker } from '@temporalio/worker'
import envPaths from 'env-paths'
import type { Logger } from 'pino'
import type { TemporalSettings } from '../../configuration/schema.js'
import { StartupError } from '../../kernel/errors.js'
import { digest, newId } from '../../kernel/ids.js'
import { messageOf } from '../../kernel/wording.js'
import type { Activities } from './contract.js'

const WORKFLOWS_PATH = fileURLToPath(new URL('workflow.js', import.meta.url))

export interface TemporalConnection {
  client: Client
  worker: Worker
  close: () => Promise<unknown>
}

/** Temporal's runtime keeps the process alive until the last native connection has been closed. */
function installRuntime(logger: Logger): void {
  Runtime.install({
    // The service stops the worker itself, after its routes.
    shutdownSignals: [],
    logger: new DefaultLogger('WARN', ({ message, meta }) =>
      logger.warn({ err: meta?.error as unknown, run: meta?.workflowId as unknown }, `Temporal: ${message}`),
    ),
    telemetryOptions: { logging: { filter: { core: 'ERROR', other: 'ERROR' }, forward: {} } },
  })
}

/** Bundling takes seconds, and an instance should be back quickly. So the bundle is kept until the build or the SDK changes. */
async function bundle(): Promise<{ code: string }> {
  const sources = [WORKFLOWS_PATH, createRequire(import.meta.url).resolve('@temporalio/worker')]
  const stamps = await Promise.all(sources.map(async (source) => `${source} ${(await stat(source)).ctimeMs}`))
  const path = join(envPaths('stepgate', { suffix: '' }).cache, `workflow-${digest(stamps.join()).slice(0, 16)}.js`)
  const kept = await readFile(path, 'utf8').catch(() => undefined)
  if (kept) return { code: kept }
  const { code } = await bundleWorkflowCode({ workflowsPath: WORKFLOWS_PATH, logger: Runtime.instance().logger })
  const draft = `${path}.${newId('draft')}`
  await mkdir(dirname(path), { recursive: true })
    .then(() => writeFile(draft, code))
    .then(() => rename(draft, path))
    .catch(() => {})
  return { code }
}

async function connectionOptionsOf({ address, apiKey, tls }: TemporalSettings) {
  if (typeof tls !== 'object') return { address, apiKey, tls: tls ?? apiKey !== undefined }
  const [ca, crt, key] = await Promise.all(
    [tls.ca, tls.cert, tls.key].map(async (path) => (path ? readFile(path) : undefined)),
  )
  return {
    address,
    apiKey,
    tls: {
      serverRootCACertificate: ca,
      clientCertPair: crt && key && { crt, key },
      serverNameOverride: tls.serverName,
    },
  }
}

/** Shortens the client's waits to retry and to reconnect, since it checks a call's deadline only between tries. */
function quickRetriesUntil(stopping: AbortSignal): ConnectionOptions {
  const retries = defaultGrpcRetryOptions({ maxAttempts: 30, maxIntervalMs: () => 500 })
  const interceptor = makeGrpcRetryInterceptor({
    ...retries,
    retryableDecider: (attempt, status) => !stopping.aborted && retries.retryableDecider(attempt, status),
  })
  return { interceptors: [interceptor], channelArgs: { 'grpc.max_reconnect_backoff_ms': 2000 } }
}

export async function connect(
  settings: TemporalSettings,
  parts: { activities: Activities; dataConverter: DataConverter; logger: Logger; stopping: AbortSignal },
): Promise<TemporalConnection> {
  const { address, namespace, taskQueue } = settings
  const { activities, dataConverter, logger, stopping } = parts
  const opened: { close: () => Promise<void> }[] = []
  const close = (): Promise<unknown> => Promise.allSettled(opened.map((each) => each.close()))
  try {
    const options = await connectionOptionsOf(settings)
    const connection = await Connection.connect({ ...options, ...quickRetriesUntil(stopping) })
    opened.push(connection)
    // A worker that finds the namespace missing cannot be closed, and would keep the process from ending.
    await connection.workflowService.describeNamespace({ namespace })
    installRuntime(logger)
    const native = await NativeConnection.connect(options)
    opened.push(native)
    const worker = await Worker.create({
      connection: native,
      namespace,
      taskQueue,
      activities,
      dataConverter,
      workflowBundle: await bundle(),
      // A run that an earlier build began may not replay. It then fails, and the sweeper starts another from the log.
      workflowFailureErrorTypes: { '*': ['NondeterminismError'] },
      // Another instance takes a dead one's workflows after this long.
      stickyQueueScheduleToStartTimeout: '1s',
      maxHeartbeatThrottleInterval: '1s',
      // Calls mostly wait, and each provider has its own limit.
      maxConcurrentActivityTaskExecutions: 2000,
      maxConcurrentLocalActivityExecutions: 1000,
      maxCachedWorkflows: 1000,
      shutdownGraceTime: '1 day',
    })
    return { client: new Client({ connection, namespace, dataConverter }), worker, close }
  } catch (error) {
    await close()
    throw new StartupError(`Cannot use Temporal at ${address}. ${messageOf(error)}`, { cause: error })
  }
}
