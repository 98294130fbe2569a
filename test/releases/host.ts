// Where a recorded database is opened. SQLite is here, and PostgreSQL in cluster-host.ts.
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import Sqlite from 'better-sqlite3'
import type { Test } from 'tap'
import type { Api } from '../support/api.js'
import { Service, writeConfiguration } from '../support/service.js'
import { adminAt, readdressingFor, type Stage } from './stage.js'

export interface Instance {
  api: Api
  /** Cuts off the calls in flight, and starts again, with the clock moved by `laterMs`. */
  restart: (laterMs?: number) => Promise<void>
  /** Cuts off the calls in flight, and gives the database. */
  stop: () => Promise<Buffer>
}

export interface Opening {
  /** The service gets a copy of it, or else an empty one. */
  database?: Buffer
  /** Leaves the executions as they are. */
  isOnlyRead?: boolean
  /** Gets the copy's path or URL, before today's code has opened it. */
  beforeStart?: (location: string) => Promise<void>
}

/** Starts today's code, at the time that the stage's clock shows. */
export type Host = (t: Test, stage: Stage, opening?: Opening) => Promise<Instance>

export const onSqlite: Host = async (t, stage, { database, isOnlyRead, beforeStart } = {}) => {
  const configPath = writeConfiguration(stage.settings, database && { 'test.db': database })
  const service = new Service(configPath, { clock: stage.clock, purpose: isOnlyRead ? 'command' : 'service' })
  const path = join(service.folder, 'test.db')
  if (database) new Sqlite(path).exec(readdressingFor(stage)).close()
  await beforeStart?.(path)
  t.teardown(() => service.stop())
  const api = adminAt((await service.restart()).url)
  return {
    api,
    async restart(laterMs = 0) {
      await service.stop()
      stage.clock.advance(laterMs)
      api.url = (await service.restart()).url
    },
    async stop() {
      await service.stop()
      return readFileSync(path)
    },
  }
}
