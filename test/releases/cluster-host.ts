// Opens a recorded database on PostgreSQL, with a task queue that Temporal has never heard of.
import assert from 'node:assert/strict'
import { spawn } from 'node:child_process'
import pg from 'pg'
import type { Test } from 'tap'
import { Bus } from '#src/db/bus.js'
import { packagePath } from '#src/kernel/package.js'
import { freePort } from '../support/ports.js'
import { bareEnvironment, plainNode } from '../support/process.js'
import { dumpPostgres, Server, type Servers } from '../support/servers.js'
import { writeConfiguration } from '../support/service.js'
import type { Host } from './host.js'
import { adminAt, readdressingFor } from './stage.js'

/** A workflow goes by Temporal's clock when that is the later one, so a recorded time must never become the past. */
const AHEAD_MS = Date.UTC(2090, 0) - Date.UTC(2030, 0)

async function runScript(url: string, script: string): Promise<void> {
  const client = new pg.Client(url)
  await client.connect()
  await client.query(script).finally(() => client.end())
}

/** Only the instance in charge takes up executions that have no workflow. */
async function keepOthersFromCharge(t: Test, url: string): Promise<void> {
  const bus = new Bus(url)
  t.teardown(() => bus.stop())
  await bus.start()
  assert.ok(bus.isInCharge)
}

export function onCluster(servers: Servers): Host {
  return async (t, stage, { database, isOnlyRead, beforeStart } = {}) => {
    const cluster = servers.newCluster()
    const { url } = cluster.database
    if (database) await runScript(url, `${String(database)}\n${readdressingFor(stage)}`)
    await beforeStart?.(url)
    if (isOnlyRead) await keepOthersFromCharge(t, url)

    const port = await freePort()
    const server = { ...(stage.settings.server as object), port }
    const configPath = writeConfiguration({ ...stage.settings, ...cluster, server })
    const words = (): string[] =>
      plainNode([packagePath('test/releases/cluster-instance.mjs'), configPath, String(stage.clock.now() + AHEAD_MS)])
    const instance = new Server(() => spawn('sh', words(), { env: bareEnvironment() }), /^Listening at /)
    t.teardown(() => instance.stop('SIGKILL'))
    await instance.start()
    return {
      api: adminAt(`http://127.0.0.1:${port}`),
      async restart(laterMs = 0) {
        await instance.stop('SIGKILL')
        stage.clock.advance(laterMs)
        await instance.start()
      },
      async stop() {
        await instance.stop('SIGKILL')
        return Buffer.from(dumpPostgres(url))
      },
    }
  }
}
