import Type, { type Static } from 'typebox'
import { ServiceError } from '../kernel/errors.js'
import { type Operation, operation } from '../kernel/operation.js'
import { PageQuery, paginateAll } from '../kernel/paging.js'
import { Strict } from '../kernel/shapes.js'
import { Announced, SystemStatus } from './schema.js'
import { describeStatus, type Observed } from './status.js'

const READING = { method: 'GET' as const, tag: 'Service', example: {} }
/** Uptime monitors add a query of their own to get past caches, and would take its refusal for an outage. */
const PROBE = { ...READING, role: 'anyone' as const, query: Type.Object({}) }
const WATCHING = { ...READING, role: 'viewer' as const, errors: [] }
const Backup = Strict({ path: Type.String({ description: "On the service's own disk." }), bytes: Type.Integer() })

export function monitoringOperations(observed: Observed, backUp: () => Promise<Static<typeof Backup>>): Operation[] {
  const { monitor, checkDatabase, countRunning } = observed
  return [
    operation({
      ...PROBE,
      name: 'get_health',
      path: '/health',
      summary: 'See that the process is alive',
      output: Strict({ status: Type.Literal('alive') }),
      errors: [],
      handle: () => Promise.resolve({ data: { status: 'alive' as const } }),
    }),
    operation({
      ...PROBE,
      name: 'get_readiness',
      path: '/ready',
      summary: 'See that the service can take work',
      output: Strict({ status: Type.Literal('ready') }),
      errors: ['UNAVAILABLE'],
      async handle() {
        await checkDatabase().catch((cause: unknown) => {
          throw new ServiceError('UNAVAILABLE', 'The database cannot be read or written.', { cause })
        })
        return { data: { status: 'ready' as const } }
      },
    }),
    operation({
      ...WATCHING,
      name: 'get_status',
      path: '/status',
      summary: 'See how each part of the service is doing',
      output: SystemStatus,
      handle: async () => ({ data: await describeStatus(observed) }),
    }),
    operation({
      ...WATCHING,
      name: 'get_metrics',
      path: '/metrics',
      summary: "Read the metrics, in Prometheus's text format",
      replies: { mediaType: 'text/plain; version=0.0.4; charset=utf-8' },
      output: Type.String(),
      async handle() {
        const { metrics, vitals, alerts, webhooks } = monitor
        const text = await metrics.text({
          running: countRunning(),
          lagMs: vitals.lagMs,
          freeDiskBytes: vitals.disk?.freeBytes,
          pendingDeliveries: await webhooks.countPending(),
          alerts: alerts.active,
        })
        return { file: Buffer.from(text) }
      },
    }),
    operation({
      ...WATCHING,
      name: 'watch_events',
      path: '/events',
      summary: "Follow every execution's events, gate evaluations and alerts",
      description:
        'With `Accept: text/event-stream` the reply is a stream that starts with the alerts that stand. Without, it lists those alone.',
      query: PageQuery,
      replies: 'page or stream',
      output: Announced,
      workflowsOf: () => [],
      async handle({ query }, call) {
        const active = call.actor.workflows ? [] : monitor.alerts.active
        const raised = active.map((alert) => ({ type: 'alert.raised' as const, time: alert.since, ...alert }))
        return call.wantsStream
          ? { stream: monitor.feed.stream(raised, call.actor, call.signal) }
          : { page: await paginateAll(query, raised) }
      },
    }),
    operation({
      name: 'create_backup',
      method: 'POST',
      path: '/backups',
      tag: READING.tag,
      summary: 'Write a consistent copy of the database, while serving',
      role: 'admin',
      output: Backup,
      statuses: { 201: 'The copy is whole, and on disk.' },
      errors: ['INVALID_OPERATION'],
      example: {},
      async handle() {
        if (observed.configuration.database.url)
          throw new ServiceError('INVALID_OPERATION', 'This service is on PostgreSQL. Back that up with pg_dump.')
        return { data: await backUp(), status: 201 }
      },
    }),
  ]
}
