import { destination, type Logger, pino } from 'pino'
import { createDispatch } from './access/dispatch.js'
import type { Configuration } from './configuration/schema.js'
import { type Database, type FaultPoint, openDatabase } from './db/database.js'
import { Catalog } from './definitions/catalog.js'
import { loadFolders } from './definitions/folders.js'
import { lifecycleOperations } from './definitions/operations.js'
import { DefinitionService } from './definitions/service.js'
import { DefinitionStore } from './definitions/store.js'
import { envelopeKind } from './envelopes/kind.js'
import { envelopeOperations } from './envelopes/operations.js'
import { createEnvelopeService } from './envelopes/service.js'
import { createPerform } from './executions/commands/perform.js'
import { EmbeddedDriver } from './executions/embedded/driver.js'
import { LogStore } from './executions/log-store.js'
import { readingOperations } from './executions/operations/reading.js'
import { startingOperations } from './executions/operations/starting.js'
import { steeringOperations } from './executions/operations/steering.js'
import { taskOperations } from './executions/operations/tasks.js'
import { ExecutionReader } from './executions/reader.js'
import { Replayer } from './executions/replay.js'
import { ExecutionService } from './executions/service.js'
import { ExecutionStore } from './executions/store.js'
import { TaskService } from './executions/task-service.js'
import { Values } from './executions/values.js'
import { gateKind } from './gates/kind.js'
import { gateOperations } from './gates/operations.js'
import { GateService, type Judge } from './gates/service.js'
import { EvaluationStore } from './gates/store.js'
import { createHttpServer } from './http/server.js'
import { type Clock, systemClock } from './kernel/clock.js'
import type { RunJob } from './kernel/job.js'
import type { Operation } from './kernel/operation.js'
import { clearOwnerAddress, writeOwnerAddress } from './kernel/owner-address.js'
import { packagePath } from './kernel/package.js'
import { Workers } from './kernel/workers.js'
import { chooseTools } from './mcp/tool-list.js'
import { Chat } from './models/chat.js'
import { createModels } from './models/models.js'
import { chatOperations } from './models/operations.js'
import { completeWithRetries } from './models/retrying.js'
import { monitoringOperations } from './monitoring/operations.js'
import { promptKind } from './prompts/kind.js'
import { promptOperations } from './prompts/operations.js'
import { PromptService } from './prompts/service.js'
import { schemaKind } from './templates/kind.js'
import { templateOperations } from './templates/operations.js'
import { createTemplateService } from './templates/service.js'
import { McpServers } from './tools/mcp-servers.js'
import { toolOperations } from './tools/operations.js'
import { Outbound } from './tools/outbound.js'
import { createRedact } from './tools/secrets.js'
import { createServiceCaller } from './tools/services.js'
import { workflowKind } from './workflows/kind.js'
import { WorkflowService } from './workflows/service.js'

/** Under the 10 s that Docker and most others allow between SIGTERM and SIGKILL. */
const GRACE_MS = 8000
const JUDGE_TIMEOUT_MS = 120_000

/** What a command or a test may put in place of the real thing. */
export interface Surroundings {
  clock?: Clock
  logger?: Logger
  /** The file descriptor that the log goes to; standard output by default. */
  logTo?: number
  faultPoint?: FaultPoint
}

export interface App {
  operations: Operation[]
  /** Starts serving and takes up unfinished executions. Gives the address. */
  listen: () => Promise<string>
  /** Calls in flight get `graceMs`. What is cut off then is taken up at the next start. */
  close: (graceMs?: number) => Promise<void>
}

interface Foundation {
  db: Database
  run: RunJob
  outbound: Outbound
  clock: Clock
  logger: Logger
}

function wire(configuration: Configuration, { db, run, outbound, clock, logger }: Foundation) {
  const { limits, providers, services } = configuration
  const outside = {
    limits,
    fetch: outbound.fetch,
    redact: createRedact([
      ...Object.values(providers),
      ...Object.values(services),
      ...Object.values(configuration.mcpServers),
    ]),
  }
  const models = createModels({ ...outside, settings: configuration })
  const callService = createServiceCaller({ ...outside, services })
  const mcpServers = new McpServers({ ...outside, servers: configuration.mcpServers })
  const judge: Judge = async (request) =>
    (await completeWithRetries(models, { ...request, timeoutMs: JUDGE_TIMEOUT_MS })).text

  async function toolOwner(name: string): Promise<string | undefined> {
    if (operations.some((operation) => operation.name === name)) return 'Stepgate itself'
    const rows: { id: string; tool?: { name: string } }[] = await definitionStore.rowsHolding('workflow', `"${name}"`)
    return rows.find(({ tool }) => tool?.name === name)?.id
  }

  const kinds = {
    workflow: workflowKind((definition, resolved) => workflows.review(definition, resolved), toolOwner),
    gate: gateKind(run, models.directory),
    envelope: envelopeKind(run),
    schema: schemaKind(run),
    prompt: promptKind(run, models.directory),
  }
  const definitionStore = new DefinitionStore(db)
  const catalog: Catalog = new Catalog(definitionStore, Object.values(kinds))
  const definitions = new DefinitionService(definitionStore, catalog, clock)
  const workflows: WorkflowService = new WorkflowService({
    catalog,
    run,
    limits,
    models: models.directory,
    services: Object.keys(services),
    mcpServers: mcpServers.names,
  })
  const gates = new GateService({
    catalog,
    store: new EvaluationStore(db),
    models: models.directory,
    judge,
    run,
    clock,
  })
  const prompts = new PromptService(catalog, run)

  const log = new LogStore(db)
  const engine = {
    log,
    store: new ExecutionStore(db),
    values: new Values(log.loadBodies),
    replayer: new Replayer(log, workflows, limits),
    clock,
    run,
  }
  const driver = new EmbeddedDriver({
    ...engine,
    perform: createPerform({ run, models, callService, mcpServers, clock, limits }),
    limits,
    logger,
  })
  const executions = new ExecutionService({ ...engine, driver, workflows })
  const reader = new ExecutionReader({ ...engine, driver, catalog })

  const schemaOperations = lifecycleOperations(kinds.schema, definitions)
  const operations: Operation[] = [
    ...lifecycleOperations(kinds.workflow, definitions),
    ...lifecycleOperations(kinds.gate, definitions),
    ...gateOperations(gates),
    ...lifecycleOperations(kinds.envelope, definitions),
    ...envelopeOperations(createEnvelopeService(catalog, run)),
    ...schemaOperations,
    ...templateOperations(createTemplateService(catalog, run, clock), schemaOperations[0]),
    ...lifecycleOperations(kinds.prompt, definitions),
    ...promptOperations(prompts),
    ...startingOperations(executions, reader, prompts),
    ...taskOperations(new TaskService({ ...engine, driver }), reader),
    ...readingOperations(reader),
    ...steeringOperations(executions, reader),
    ...chatOperations(new Chat({ models, facts: configuration.models, servers: mcpServers, run })),
    ...toolOperations(mcpServers),
    ...monitoringOperations(() => db.check()),
  ]
  const loadDefinitions = (): Promise<string[]> =>
    loadFolders(configuration.definitions, {
      kinds: Object.values(kinds),
      service: definitions,
      store: definitionStore,
      limits,
      now: clock.now(),
    })
  return { operations, driver, mcpServers, changes: definitions.changes, loadDefinitions }
}

/** Opens the database and reads the definition folders. Nothing listens or runs until `listen`. */
export async function createApp(configuration: Configuration, surroundings: Surroundings = {}): Promise<App> {
  const {
    clock = systemClock,
    logTo = 1,
    logger = pino({ level: configuration.log.level }, destination(logTo)),
    faultPoint,
  } = surroundings
  const db = await openDatabase(configuration.database.path, faultPoint)
  const [workers, outbound] = [new Workers(configuration.limits), new Outbound()]
  const release = (): Promise<unknown> => Promise.all([workers.close(), outbound.close(), db.close()])
  try {
    await clearOwnerAddress(configuration.database.path)
    const { operations, driver, mcpServers, changes, loadDefinitions } = wire(configuration, {
      db,
      run: workers.run,
      outbound,
      clock,
      logger,
    })
    // That a shipped gate's judge has no model yet is nothing for a newcomer to act on.
    for (const warning of await loadDefinitions())
      logger[warning.startsWith(packagePath('config')) ? 'debug' : 'warn'](warning)
    const dispatch = createDispatch(configuration.limits, configuration.mcp.trusted)
    const mcp = { operations, dispatch, tools: chooseTools(operations, configuration.mcp.tools), changes, logger }
    const http = await createHttpServer(configuration, { operations, dispatch, run: workers.run, mcp }, logger)
    return {
      operations,
      async listen() {
        const url = await http.listen()
        // A full disk must not keep the service from starting. It only hides it from other commands.
        await writeOwnerAddress(configuration.database.path, url).catch((err: unknown) =>
          logger.warn({ err }, 'The address was not written'),
        )
        driver.resume()
        return url
      },
      async close(graceMs = GRACE_MS) {
        await Promise.all([clearOwnerAddress(configuration.database.path), http.close(graceMs), driver.stop(graceMs)])
        await mcpServers.close()
        await release()
      },
    }
  } catch (error) {
    await release()
    throw error
  }
}
