import { Kysely, PostgresDialect, type PostgresPoolClient } from 'kysely'
import pg from 'pg'
import { ServiceError } from '../kernel/errors.js'
import type { Sql, Tables } from './tables.js'

export function settingsFor(url: string): pg.ClientConfig {
  return {
    connectionString: url,
    application_name: 'stepgate',
    connectionTimeoutMillis: 5000,
    keepAlive: true,
    keepAliveInitialDelayMillis: 5000,
    // Times and counts are `bigint`, and all fit a number.
    types: {
      getTypeParser: (type, format) =>
        (type === pg.types.builtins.INT8 ? Number : pg.types.getTypeParser(type, format)) as never,
    },
  }
}

/** The error codes of a lost connection, a lack of resources, or a shutdown. */
const TRANSIENT_STATES = /^(?:08|53|57|58|25P03)/

function explain(cause: unknown): never {
  if (cause instanceof pg.DatabaseError && !TRANSIENT_STATES.test(cause.code ?? '')) throw cause
  throw new ServiceError('DATABASE_ERROR', 'The database cannot be reached. Try again shortly.', { cause })
}

/** PostgreSQL refuses a NUL. What is stored is JSON, which escapes it, so one is only ever in an id that is looked up. */
const withoutNul = (value: unknown): unknown => (typeof value === 'string' ? value.replaceAll('\0', '\uFFFD') : value)

export function openPostgres(url: string): Sql {
  const pool = new pg.Pool(settingsFor(url))
  // A connection that breaks fails its query, if it has one, and is replaced.
  pool.on('error', () => {}).on('connect', (client) => client.on('error', () => {}))
  async function connect(): Promise<PostgresPoolClient> {
    const client = await pool.connect().catch(explain)
    const query = (text: string, parameters: unknown[]) => client.query(text, parameters.map(withoutNul)).catch(explain)
    return { query, release: () => client.release() } as unknown as PostgresPoolClient
  }
  return new Kysely<Tables>({ dialect: new PostgresDialect({ pool: { connect, end: () => pool.end() } }) })
}
