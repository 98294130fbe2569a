// The databases of a release's record, and how today's code is held to one.
import type { Test } from 'tap'
import { type Api, dataOf, type Json } from '../support/api.js'
import { countCalls, finishAll } from './finish.js'
import type { Host, Instance } from './host.js'
import { finishInterrupted, populateInterrupted } from './interrupted.js'
import { populate } from './populate.js'
import { readJsonRecord, readRecord, RELEASES } from './records.js'
import { type Payment, setStage, type Stage } from './stage.js'

const DAY_MS = 86_400_000

export interface RecordedDatabase {
  files: { database: string; readings: string; endings: string }
  populate: (instance: Instance, stage: Stage) => Promise<void>
  /** Gives how the executions ended, and the calls that this took. */
  finish: (api: Api, stage: Stage, paidBefore: Payment[]) => Promise<Json>
}

export const SQLITE: RecordedDatabase = {
  files: { database: 'stepgate.db', readings: 'readings.json', endings: 'endings.json' },
  populate,
  finish: async (api, stage) => ({
    endings: await finishAll(api),
    calls: countCalls(stage),
    notes: stage.notes().sort(),
    delivered: (await stage.actors.hook.visited()).body.type,
  }),
}

export const POSTGRES: RecordedDatabase = {
  ...SQLITE,
  files: { database: 'postgres.sql', readings: 'postgres-readings.json', endings: 'postgres-endings.json' },
}

export const INTERRUPTED: RecordedDatabase = {
  files: { database: 'interrupted.db', readings: 'interrupted-readings.json', endings: 'interrupted-endings.json' },
  populate: populateInterrupted,
  finish: finishInterrupted,
}

export async function openToRead(t: Test, host: Host, database: Buffer): Promise<Api> {
  return (await host(t, await setStage(t, true), { database, isOnlyRead: true })).api
}

/** It is a day later, and everyone answers. */
export async function openToFinish(t: Test, host: Host, database: Buffer): Promise<[Api, Stage]> {
  const stage = await setStage(t, false)
  stage.clock.advance(DAY_MS)
  return [(await host(t, stage, { database })).api, stage]
}

export function testDatabase(t: Test, host: Host, { files, finish }: RecordedDatabase): void {
  for (const release of RELEASES) {
    const database = readRecord(release, files.database)

    t.test(`${files.database} of ${release} reads as it did then, but for added fields`, async (t) => {
      const then = readJsonRecord<Json>(release, files.readings)
      const api = await openToRead(t, host, database)
      for (const [path, data] of Object.entries(then)) {
        const now = dataOf(await api.get(path))
        // Release 1.0.0 left timers out of its estimates, so today's may be later.
        const { estimatedCompletion } = data as Json
        if (typeof estimatedCompletion === 'string' && String(now.estimatedCompletion) > estimatedCompletion)
          now.estimatedCompletion = estimatedCompletion
        t.hasStrict(now, data, path)
      }
    })

    t.test(
      `the executions in ${files.database} of ${release} end as they would have, with no call made twice`,
      async (t) => {
        const then = readJsonRecord<{ paidBefore?: Payment[] }>(release, files.endings)
        const [api, stage] = await openToFinish(t, host, database)
        t.hasStrict(await finish(api, stage, then.paidBefore ?? []), then)
      },
    )
  }
}
