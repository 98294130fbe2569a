// Puts the engine's stores, services and operations together.
import type { Logger } from 'pino'
import type { Configuration } from '../configuration/schema.js'
import type { Database } from '../db/database.js'
import type { Catalog } from '../definitions/catalog.js'
import type { Kind } from '../definitions/kind.js'
import type { DefinitionService } from '../definitions/service.js'
import type { GateService } from '../gates/service.js'
import type { Clock } from '../kernel/clock.js'
import type { Duties } from '../kernel/duties.js'
import type { RunJob, RunJobNow } from '../kernel/job.js'
import type { Operation } from '../kernel/operation.js'
import type { Monitor } from '../monitoring/monitor.js'
import type { PromptService } from '../prompts/service.js'
import type { WorkflowService } from '../workflows/service.js'
import { awaitAnswer } from './awaiting.js'
import { bulkOperations } from './bulk/operations.js'
import { BulkService } from './bulk/service.js'
import { cacheOperations } from './cache/operations.js'
import { CacheStore } from './cache/store.js'
import { createPerform } from './commands/perform.js'
import { conversationOperations } from './conversations/operations.js'
import { ConversationService } from './conversations/service.js'
import { ConversationStore } from './conversations/store.js'
import type { DriverDependencies, RunningDriver } from './driver.js'
import { EmbeddedDriver } from './embedded/driver.js'
import { LogStore } from './log-store.js'
import { inspectingOperations } from './operations/inspecting.js'
import { readingOperations } from './operations/reading.js'
import { startingOperations } from './operations/starting.js'
import { steeringOperations } from './operations/steering.js'
import { taskOperations } from './operations/tasks.js'
import { queueOperations } from './queue/operations.js'
import { Queue } from './queue/service.js'
import { QueueStore } from './queue/store.js'
import { ExecutionReader } from './reader.js'
import { Readings } from './readings.js'
import { Replayer } from './replay.js'
import { ExecutionSearch } from './search/service.js'
import { SearchStore } from './search/store.js'
import { ExecutionService } from './service.js'
import { ExecutionStore } from './store.js'
import { createAddCase } from './suite-runs/adding.js'
import { suiteRunOperations } from './suite-runs/operations.js'
import { SuiteRunService } from './suite-runs/service.js'
import { SuiteRunStore } from './suite-runs/store.js'
import { TaskReader } from './task-reader.js'
import { TaskService } from './task-service.js'
import { TaskStore } from './task-store.js'
import { usageOperations } from './usage/operations.js'
import { UsageService } from './usage/service.js'
import { UsageBackfill } from './usage/backfill.js'
import { UsageStore } from './usage/store.js'
import { Values } from './values.js'

interface Dependencies {
  db: Database
  duties: Duties
  monitor: Monitor
  clock: Clock
  logger: Logger
  run: RunJob
  runNow: RunJobNow
  /** Without it, executions run in this process. */
  createDriver?: (dependencies: DriverDependencies, monitor: Monitor) => RunningDriver
  callers: Pick<Parameters<typeof createPerform>[0], 'models' | 'callService' | 'mcpServers'>
  catalog: Catalog
  definitions: DefinitionService
  suiteKind: Kind
  workflows: WorkflowService
  gates: GateService
  prompts: PromptService
}

interface Engine {
  driver: RunningDriver
  queue: Queue
  executions: ExecutionService
  awaitAnswer: (started: Parameters<typeof awaitAnswer>[0], signal: AbortSignal) => ReturnType<typeof awaitAnswer>
  operations: Operation[]
  /** Apart, so that they are listed beside the suites' own. */
  suiteOperations: Operation[]
}

export function wireExecutions(configuration: Configuration, dependencies: Dependencies): Engine {
  const { db, duties, monitor, clock, logger, run, runNow, createDriver, callers } = dependencies
  const { catalog, definitions, suiteKind, workflows, gates, prompts } = dependencies
  const { limits, services } = configuration
  const log = new LogStore(db, {
    address: monitor.webhooks.address,
    mostQueued: limits.queuedExecutions,
    onCalled: () => queue.wake(),
  })
  const engine = {
    log,
    store: new ExecutionStore(db),
    values: new Values(log.loadBodies),
    replayer: new Replayer(log, workflows, limits),
    clock,
    run,
  }
  const memory = { conversations: new ConversationStore(db), cache: new CacheStore(db), values: engine.values }
  duties.add(memory.cache.expiryDuty(clock))
  const isTraced = configuration.tracing !== undefined
  const driving: DriverDependencies = {
    ...engine,
    perform: createPerform({ ...callers, run, services, clock, limits, memory }, isTraced),
    limits,
    logger,
    duties,
    isTraced,
    report: monitor.report,
  }
  const driver = createDriver?.(driving, monitor) ?? new EmbeddedDriver({ ...driving, runNow })
  const readings = new Readings(engine.replayer, driver)
  const queue: Queue = new Queue({ store: new QueueStore(db), driver, duties, limits, clock, run })
  const executions = new ExecutionService({ ...engine, driver, readings, catalog, workflows, prompts, queue })
  const search = new ExecutionSearch(new SearchStore(db), run)
  const reader = new ExecutionReader({ ...engine, readings, catalog, search })
  const suiteRuns = new SuiteRunService({
    ...engine,
    catalog,
    workflows,
    executions,
    reader,
    readings,
    limits,
    store: new SuiteRunStore(db),
  })
  const addCase = createAddCase({ ...engine, catalog, definitions, kind: suiteKind })
  const taskReader = new TaskReader({ ...engine, readings, catalog, tasks: new TaskStore(db) })
  const { refuseIfOverloaded } = monitor.vitals
  const refuseUnknown = (workflowId: string): Promise<unknown> => catalog.open('workflow', workflowId)
  const operations = [
    ...startingOperations(executions, reader, prompts, catalog),
    ...taskOperations(new TaskService({ ...engine, driver, gates, services, reader: taskReader }), taskReader, reader),
    ...readingOperations(reader),
    ...inspectingOperations(reader),
    ...steeringOperations(executions, reader),
    ...bulkOperations(new BulkService({ search, executions, reader, log, refuseIfOverloaded, logger })),
    ...usageOperations(new UsageService(search, new UsageBackfill({ ...engine, store: new UsageStore(db), duties }))),
    ...conversationOperations(new ConversationService({ ...memory, refuseUnknown })),
    ...cacheOperations(memory.cache, refuseUnknown),
    ...queueOperations(queue),
  ]
  return {
    driver,
    queue,
    executions,
    awaitAnswer: (started, signal) => awaitAnswer(started, signal, { readings, values: engine.values }),
    operations,
    suiteOperations: suiteRunOperations(suiteRuns, addCase, reader, (reference) =>
      definitions.workflowsOf(suiteKind, reference),
    ),
  }
}
