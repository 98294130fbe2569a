// `npm run record-release`: writes this version's folder, which every later one is then held to.
import t, { type Test } from 'tap'
import { VERSION } from '#src/kernel/package.js'
import { type Api, dataOf, type Json } from '../support/api.js'
import { startServers } from '../support/servers.js'
import { onCluster } from './cluster-host.js'
import { assertEveryType, assertNothingUnstored, assertStoppedEverywhere } from './completeness.js'
import {
  FEATURES,
  INTERRUPTED,
  openToFinish,
  openToRead,
  POSTGRES,
  POSTGRES_FEATURES,
  type RecordedDatabase,
  SQLITE,
} from './databases.js'
import { type Host, onSqlite } from './host.js'
import { linkCorpus } from './link-corpus.js'
import { pathsToRead } from './paths.js'
import { readRecord, writeRecord } from './records.js'
import { paymentsAt, setStage } from './stage.js'
import { readSurface } from './surface.js'

async function recordDatabase(
  t: Test,
  host: Host,
  { files, populate, finish }: RecordedDatabase,
  assertComplete?: (api: Api) => Promise<void>,
): Promise<void> {
  const stage = await setStage(t, true)
  const instance = await host(t, stage)
  await populate(instance, stage)
  const database = await instance.stop()

  const api = await openToRead(t, host, database)
  const readings: Json = {}
  for (const path of await pathsToRead(api)) readings[path] = dataOf(await api.get(path))
  await assertComplete?.(api)

  const endings = await finish(...(await openToFinish(t, host, database)), paymentsAt(stage))
  writeRecord(VERSION, files.database, database)
  writeRecord(VERSION, files.readings, readings)
  writeRecord(VERSION, files.endings, endings)
}

t.setTimeout(1_800_000)

t.test('the surface', async (t) => writeRecord(VERSION, 'surface.json', await readSurface(t)))

t.test('the programs', async (t) => {
  const cases = await linkCorpus(t)
  assertEveryType(cases)
  writeRecord(VERSION, 'programs.json', cases)
})

t.test('the SQLite database', (t) => recordDatabase(t, onSqlite, SQLITE, assertStoppedEverywhere))

t.test('the interrupted calls', (t) => recordDatabase(t, onSqlite, INTERRUPTED))

t.test('the features', (t) => recordDatabase(t, onSqlite, FEATURES))

t.test('all that can be stored', async () =>
  assertNothingUnstored([SQLITE, INTERRUPTED, FEATURES].map(({ files }) => readRecord(VERSION, files.database))),
)

t.test('on PostgreSQL', async (t) => {
  const servers = await startServers()
  t.teardown(servers.stop)
  await t.test('the database', (t) => recordDatabase(t, onCluster(servers), POSTGRES, assertStoppedEverywhere))
  await t.test('the features', (t) => recordDatabase(t, onCluster(servers), POSTGRES_FEATURES))
})
