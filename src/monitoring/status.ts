import { stat } from 'node:fs/promises'
import { API_VERSION } from '../client/envelopes.js'
import { mapValues } from '../kernel/json.js'
import { packagePath, VERSION } from '../kernel/package.js'
import type { Peer } from '../tools/caller.js'
import type { Monitor } from './monitor.js'
import type { SystemStatus } from './schema.js'

type Health = { status: SystemStatus['status'] }

const healthOf = (isAiling: boolean): Health => ({ status: isAiling ? 'degraded' : 'healthy' })
const overall = (peers: Record<string, Health>): Health =>
  healthOf(Object.values(peers).some(({ status }) => status !== 'healthy'))

/** The parts of the configuration that the status reports. Of most it needs only the names, or whether they are set. */
interface Settings
  extends
    Record<'providers' | 'services' | 'mcpServers', Record<string, unknown>>,
    Partial<Record<'auth' | 'rateLimit' | 'retention' | 'tracing', unknown>> {
  defaultModel: string
  database: { url?: string }
  webhooks: unknown[]
}

export interface Observed {
  configuration: Settings
  monitor: Monitor
  /** Rejects while nothing can be stored. */
  checkDatabase: () => Promise<void>
  countRunning: () => number
  now: () => number
}

export async function describeStatus({
  configuration,
  monitor,
  checkDatabase,
  countRunning,
  now,
}: Observed): Promise<SystemStatus> {
  const { alerts, vitals } = monitor
  const peersOf = (kind: Peer['kind'], configured: Record<string, unknown>): Record<string, Health> =>
    mapValues(configured, (_settings, name) => healthOf(alerts.has('breaker_open', `${kind}/${name}`)))
  const providers = peersOf('provider', configuration.providers)
  const services = peersOf('service', configuration.services)
  const servers = peersOf('mcpServer', configuration.mcpServers)
  const outage = await checkDatabase().then(
    () => undefined,
    (): Health => ({ status: 'unhealthy' }),
  )
  const { count, failures, elapsedMs } = monitor.replies.totals(now())
  const { usedBytes, limitBytes } = vitals.memory
  return {
    ...(outage ?? healthOf(monitor.isDegraded)),
    components: {
      database: { ...(outage ?? healthOf(alerts.has('low_disk'))), free_bytes: vitals.disk?.freeBytes },
      ai_service: { ...overall(providers), model: configuration.defaultModel, providers },
      services: { ...overall(services), services },
      mcp_servers: { ...overall(servers), servers },
      engine: {
        ...healthOf(alerts.has('event_loop_lag') || alerts.has('temporal_unreachable')),
        running_executions: countRunning(),
        event_loop_lag_ms: vitals.lagMs,
      },
      memory: {
        ...healthOf(alerts.has('low_memory')),
        used_bytes: usedBytes,
        limit_bytes: limitBytes,
        resident_bytes: process.memoryUsage.rss(),
      },
    },
    metrics: {
      active_requests: monitor.activeRequests,
      avg_response_time_ms: Math.round((10 * elapsedMs) / (count || 1)) / 10,
      requests_per_minute: count,
      error_rate: failures / (count || 1),
    },
    version: {
      api_version: API_VERSION,
      server_version: VERSION,
      build_timestamp: (await stat(packagePath('dist/main.js'))).mtime.toISOString(),
    },
    capabilities: {
      auth: typeof configuration.auth === 'object',
      models: Object.keys(providers).length > 0,
      tools: Object.keys(servers).length > 0,
      rate_limit: configuration.rateLimit !== undefined,
      webhooks: configuration.webhooks.length > 0,
      retention: configuration.retention !== undefined,
      tracing: configuration.tracing !== undefined,
    },
    alerts: alerts.active,
  }
}
