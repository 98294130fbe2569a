// The databases of a release's record, and how today's code is held to one.
import type { Test } from 'tap'
import { type Api, dataOf, type Json } from '../support/api.js'
import { leaveAtNewSteps } from './feature-steps.js'
import { leaveFeatures, passAnHour } from './features.js'
import { countCalls, finishAll } from './finish.js'
import { finishFeatures } from './finish-features.js'
import type { Host, Instance } from './host.js'
import { finishInterrupted, populateInterrupted } from './interrupted.js'
import { populate } from './populate.js'
import { readJsonRecord, readRecord, releasesSince } from './records.js'
import { type Payment, setStage, type Stage } from './stage.js'

const DAY_MS = 86_400_000

export interface RecordedDatabase {
  /** The first release whose record has it. */
  since: string
  files: { database: string; readings: string; endings: string }
  populate: (instance: Instance, stage: Stage) => Promise<void>
  /** Gives how the executions ended, and the calls that this took. */
  finish: (api: Api, stage: Stage, paidBefore: Payment[]) => Promise<Json>
}

export const SQLITE: RecordedDatabase = {
  since: '1.0.0',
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
  since: '1.0.0',
  files: { database: 'interrupted.db', readings: 'interrupted-readings.json', endings: 'interrupted-endings.json' },
  populate: populateInterrupted,
  finish: finishInterrupted,
}

export const FEATURES: RecordedDatabase = {
  since: '1.1.0',
  files: { database: 'features.db', readings: 'features-readings.json', endings: 'features-endings.json' },
  async populate(instance, stage) {
    // First, since its restarts would interrupt the others.
    await passAnHour(instance, stage)
    await leaveFeatures(instance.api, stage)
    await leaveAtNewSteps(instance.api, stage)
  },
  finish: finishFeatures,
}

export const POSTGRES_FEATURES: RecordedDatabase = {
  ...FEATURES,
  files: {
    database: 'postgres-features.sql',
    readings: 'postgres-features-readings.json',
    endings: 'postgres-features-endings.json',
  },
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

export async function compareReadings(
  t: Test,
  host: Host,
  { files }: RecordedDatabase,
  release: string,
): Promise<void> {
  const then = readJsonRecord<Json>(release, files.readings)
  const api = await openToRead(t, host, readRecord(release, files.database))
  for (const [path, data] of Object.entries(then)) {
    const now = dataOf(await api.get(path))
    // Release 1.0.0 left timers out of its estimates, so today's may be later.
    const { estimatedCompletion } = data as Json
    if (typeof estimatedCompletion === 'string' && String(now.estimatedCompletion) > estimatedCompletion)
      now.estimatedCompletion = estimatedCompletion
    t.hasStrict(now, data, path)
  }
}

export async function compareEndings(
  t: Test,
  host: Host,
  { files, finish }: RecordedDatabase,
  release: string,
): Promise<void> {
  const then = readJsonRecord<{ paidBefore?: Payment[] }>(release, files.endings)
  const [api, stage] = await openToFinish(t, host, readRecord(release, files.database))
  t.hasStrict(await finish(api, stage, then.paidBefore ?? []), then)
}

export function testDatabase(t: Test, host: Host, recorded: RecordedDatabase): void {
  for (const release of releasesSince(recorded.since)) {
    const name = `${recorded.files.database} of ${release}`
    t.test(`${name} reads as it did then, but for added fields`, (t) => compareReadings(t, host, recorded, release))
    t.test(`the executions in ${name} end as they would have, with no call made twice`, (t) =>
      compareEndings(t, host, recorded, release),
    )
  }
}
