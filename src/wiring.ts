// Puts stores, services and operations together. Only app.ts uses it.
import type { Logger } from 'pino'
import { AuditStore } from './access/audit-store.js'
import { Audit } from './access/audit.js'
import { createDispatch } from './access/dispatch.js'
import { Admission } from './access/admission.js'
import { createIdentify } from './access/identify.js'
import { KeyService } from './access/key-service.js'
import { KeyStore } from './access/key-store.js'
import { accessOperations } from './access/operations.js'
import type { Configuration } from './configuration/schema.js'
import { Backups } from './db/backups.js'
import type { Bus } from './db/bus.js'
import type { Database } from './db/database.js'
import { batchOperations } from './definitions/batch-operations.js'
import { Catalog } from './definitions/catalog.js'
import { loadFolders } from './definitions/folders.js'
import { lifecycleOperations } from './definitions/operations.js'
import { createKinds } from './definitions/registry.js'
import { DefinitionService } from './definitions/service.js'
import { DefinitionStore } from './definitions/store.js'
import { dropInOperations } from './drop-in/operations.js'
import { DropIn } from './drop-in/service.js'
import { envelopeOperations } from './envelopes/operations.js'
import { EnvelopeService } from './envelopes/service.js'
import { DirectCostStore } from './executions/direct-cost-store.js'
import type { DriverDependencies, RunningDriver } from './executions/driver.js'
import { holdTriggered } from './executions/queue/store.js'
import { wireExecutions } from './executions/wiring.js'
import { gateOperations } from './gates/operations.js'
import { GateService, type Judge } from './gates/service.js'
import { EvaluationStore } from './gates/store.js'
import { listenersIn } from './hooks/listeners.js'
import { wireHooks } from './hooks/wiring.js'
import type { Serving } from './http/server.js'
import { UNIDENTIFIED } from './kernel/actor.js'
import type { Clock } from './kernel/clock.js'
import { Duties, type Duty } from './kernel/duties.js'
import { StartupError } from './kernel/errors.js'
import type { RunJob, RunJobNow } from './kernel/job.js'
import type { Operation } from './kernel/operation.js'
import type { Usage } from './kernel/shapes.js'
import { chooseTools } from './mcp/tool-list.js'
import { Chat } from './models/chat.js'
import { createModels } from './models/models.js'
import { chatOperations } from './models/operations.js'
import { completeWithRetries } from './models/retrying.js'
import { DeliveryStore } from './monitoring/delivery-store.js'
import { Monitor } from './monitoring/monitor.js'
import { monitoringOperations } from './monitoring/operations.js'
import { retentionDuty } from './monitoring/retention.js'
import type { Tracing } from './monitoring/tracing.js'
import { promptOperations } from './prompts/operations.js'
import { PromptService } from './prompts/service.js'
import { wireReleases } from './releases/wiring.js'
import { templateOperations } from './templates/operations.js'
import { TemplateService } from './templates/service.js'
import { McpServers } from './tools/mcp-servers.js'
import { toolOperations } from './tools/operations.js'
import type { Outbound } from './tools/outbound.js'
import type { Redact } from './tools/secrets.js'
import { createServiceCaller } from './tools/services.js'
import { Traffic } from './tools/traffic.js'
import { type Triggers, wireTriggers } from './triggers/wiring.js'
import type { LinkDefinition } from './workflows/link.js'
import { WorkflowService } from './workflows/service.js'

const JUDGE_TIMEOUT_MS = 120_000

interface Cluster {
  bus: Bus
  createDriver: (dependencies: DriverDependencies, monitor: Monitor) => RunningDriver
}

/** The cluster's packages are loaded only here, and Temporal's are the operator's to install. */
export async function joinCluster(
  { database: { url }, temporal: settings }: Configuration,
  db: Database,
): Promise<Cluster | undefined> {
  if (!url || !settings) return undefined
  const { TemporalDriver } = await import('./executions/temporal/driver.js').catch((error: NodeJS.ErrnoException) => {
    if (error.code !== 'ERR_MODULE_NOT_FOUND') throw error
    const packages = ['activity', 'client', 'worker', 'workflow'].map((name) => `@temporalio/${name}@~1.28`)
    throw new StartupError(
      `\`temporal\` needs packages that are not installed. Beside Stepgate, run: npm install ${packages.join(' ')}`,
    )
  })
  const bus = new (await import('./db/bus.js')).Bus(url)
  return {
    bus,
    createDriver: (dependencies, { temporalChecked }) =>
      new TemporalDriver({ ...dependencies, settings, db, bus, temporalChecked }),
  }
}

interface Foundation {
  db: Database
  run: RunJob
  runNow: RunJobNow
  outbound: Outbound
  clock: Clock
  logger: Logger
  redact: Redact
  tracing?: Tracing
  /** Absent on SQLite, where there is one instance. */
  cluster?: Cluster
}

interface Wired {
  serving: Serving
  monitor: Monitor
  driver: RunningDriver
  /** Takes up what an earlier process left: everything, or with `only` those alone. */
  takeUp: (only?: string[]) => void
  mcpServers: McpServers
  traffic: Traffic
  duties: Duties
  retention?: Duty
  triggers: Triggers
  /** Stores the definition folders' files that have changed, and gives their warnings. */
  loadDefinitions: () => Promise<string[]>
}

export function wire(configuration: Configuration, foundation: Foundation): Wired {
  const { db, run, outbound, clock, logger, redact, tracing, cluster } = foundation
  const { limits, services, auth } = configuration
  const duties = new Duties({ clock, logger, isInCharge: () => cluster?.bus.isInCharge ?? true })
  const deliveries = new DeliveryStore(db)
  const monitor = new Monitor(configuration, { deliveries, tracing, duties, fetch: outbound.fetch, clock, logger })
  const traffic = new Traffic({ settings: configuration.breaker, observer: monitor, clock })
  const outside = { limits, fetch: outbound.fetch, redact, traffic }
  const models = createModels({ ...outside, settings: configuration, send: outbound.request, run })
  const callService = createServiceCaller({ ...outside, services })
  const mcpServers = new McpServers({ ...outside, servers: configuration.mcpServers })
  const directCosts = new DirectCostStore(db)
  async function spent(usage: Usage): Promise<void> {
    monitor.metrics.spent(usage)
    if (usage.cost === 0) return
    // An answer that has been paid for is given even when its cost cannot be stored.
    await directCosts.add(usage.cost, clock.now()).catch((err: unknown) => {
      logger.error({ err, usage }, 'The cost of a call could not be stored')
    })
  }
  const calling = { models, run, spent }
  const judge: Judge = (request) => completeWithRetries(calling, { ...request, timeoutMs: JUDGE_TIMEOUT_MS })

  async function toolOwner(name: string): Promise<string | undefined> {
    if (operations.some((operation) => operation.name === name)) return 'Stepgate itself'
    const rows: { id: string; tool?: { name: string } }[] = await definitionStore.rowsHolding('workflow', `"${name}"`)
    return rows.find(({ tool }) => tool?.name === name)?.id
  }

  const configured = { models: models.directory, services: Object.keys(services), mcpServers: mcpServers.names }
  const link: LinkDefinition = (definition, resolved) => workflows.review(definition, resolved)
  const kinds = createKinds({ run, link, configured, toolOwner, hooks: configuration.hooks })
  const basics = { db, duties, monitor, clock, logger, run }
  const triggers = wireTriggers({
    ...basics,
    hold: holdTriggered,
    wakeQueue: () => queue.wake(),
    execute: (workflow, { inputs, labels }, trigger) =>
      executions.execute(() => ({ workflow, inputs }), { labels }, { actor: UNIDENTIFIED, trigger }),
  })
  const definitionStore = new DefinitionStore(db, triggers.followLive)
  const catalog: Catalog = new Catalog(definitionStore, Object.values(kinds))
  const definitions = new DefinitionService(definitionStore, catalog, clock)
  definitions.changes.on('workflow', triggers.changed)
  const destructiveTools = (): string[] => mcpServers.destructiveTools
  const workflows: WorkflowService = new WorkflowService({ catalog, run, limits, destructiveTools, ...configured })
  const evaluations = new EvaluationStore(db)
  const gates = new GateService({
    catalog,
    store: evaluations,
    announce: monitor.announce,
    configured,
    services,
    callers: { callService, mcpServers, run },
    judge,
    run,
    clock,
  })
  const prompts = new PromptService(catalog, run)

  const engine = wireExecutions(configuration, {
    ...basics,
    runNow: foundation.runNow,
    createDriver: cluster?.createDriver,
    callers: { models, callService, mcpServers },
    catalog,
    definitions,
    suiteKind: kinds.suite,
    workflows,
    gates,
    prompts,
  })
  const { driver, queue, executions } = engine
  const dropIn = new DropIn({
    ...basics,
    naming: configuration,
    catalog,
    definitions: definitionStore,
    executions,
    awaitAnswer: engine.awaitAnswer,
  })

  const auditStore = new AuditStore(db)
  const audit = new Audit(auditStore, { clock, logger, redact })
  const keys = new KeyService(new KeyStore(db), typeof auth === 'object' ? auth.keys : [], clock)
  const identify = createIdentify(auth, configuration.server.trustProxy, keys.actorOfKey, outbound.fetch, logger)
  const admission = new Admission(identify, audit, configuration.rateLimit)
  const { refuseIfOverloaded } = monitor.vitals
  const dispatch = createDispatch({ limits, trustsModels: configuration.mcp.trusted, audit, refuseIfOverloaded })
  const observed = {
    configuration,
    monitor,
    checkDatabase: () => db.check(),
    countRunning: () => driver.running,
    now: () => clock.now(),
  }
  const perishables = {
    executions: { batch: 20, removeOlder: executions.removeOlder },
    evaluations: { batch: 200, removeOlder: evaluations.removeOlder },
    costs: { batch: 200, removeOlder: directCosts.removeOlder },
    deliveries: { batch: 200, removeOlder: deliveries.removeOlder },
    audit: { batch: 200, removeOlder: auditStore.removeOlder },
  }
  const retention =
    configuration.retention &&
    retentionDuty(configuration.retention.days, { perishables, scrub: () => db.scrub(), clock, logger })

  const findListeners = listenersIn(catalog, definitionStore)
  const schemaOperations = lifecycleOperations(kinds.schema, definitions)
  const operations: Operation[] = [
    ...lifecycleOperations(kinds.workflow, definitions),
    ...lifecycleOperations(kinds.gate, definitions),
    ...gateOperations(gates),
    ...lifecycleOperations(kinds.envelope, definitions),
    ...envelopeOperations(new EnvelopeService(catalog, run)),
    ...schemaOperations,
    ...templateOperations(new TemplateService(catalog, run, clock), schemaOperations[0]),
    ...lifecycleOperations(kinds.prompt, definitions),
    ...promptOperations(prompts),
    ...lifecycleOperations(kinds.suite, definitions),
    ...engine.suiteOperations,
    ...wireReleases(db, triggers.followLive, { definitionStore, definitions, catalog, clock }),
    ...batchOperations(Object.values(kinds), definitions),
    ...engine.operations,
    ...triggers.operations,
    ...wireHooks(configuration, foundation, { duties, findListeners, failures: triggers.failures, executions }),
    ...dropInOperations(dropIn),
    ...chatOperations(new Chat({ ...calling, servers: mcpServers })),
    ...toolOperations(mcpServers),
    ...accessOperations(keys, audit, configuration.limits, () => operations),
    ...monitoringOperations(observed, new Backups(configuration.database).create),
  ]
  const loadDefinitions = (): Promise<string[]> =>
    loadFolders(configuration.definitions, {
      kinds: Object.values(kinds),
      service: definitions,
      store: definitionStore,
      limits,
      now: clock.now(),
      warnsOfShipped: logger.isLevelEnabled('debug'),
    })
  const mcp = {
    operations,
    dispatch,
    tools: chooseTools(operations, configuration.mcp.tools),
    changes: definitions.changes,
    logger,
  }
  cluster?.bus.share('definitions', definitions.changes, Object.keys(kinds))
  cluster?.bus.share('keys', keys.changes, ['revoked'])
  cluster?.bus.share('news', monitor.news, ['announced'])
  const serving = { operations, dispatch, run, limits, mcp, admission, observer: monitor, keyChanges: keys.changes }
  function takeUp(only?: string[]): void {
    driver.resume(only)
    if (only) queue.keepTo(only)
  }
  return { serving, monitor, driver, takeUp, mcpServers, traffic, duties, retention, triggers, loadDefinitions }
}
