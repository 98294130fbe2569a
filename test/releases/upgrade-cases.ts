// What an upgrade from release 1.0.0 must survive on either database.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import type { Test } from 'tap'
import { packagePath } from '#src/kernel/package.js'
import { bareEnvironment, plainNode } from '../support/process.js'
import { compareEndings, compareReadings, type RecordedDatabase } from './databases.js'
import type { Host } from './host.js'

/** The statement that each kill comes before. */
const POINTS = {
  'between two statements of a SQL migration': 'create table hook_tickets',
  'in the first code migration, after all SQL': 'insert into "?counters',
  'in the last code migration, after the others have written': 'insert into "?forks',
  'with all done but the commit': '^commit',
}

/** Gives the signal that ended the process. */
async function upgradeUntil(location: string, ...pattern: string[]): Promise<unknown> {
  const words = plainNode([packagePath('test/releases/killed-upgrade.mjs'), location, ...pattern])
  const ended = await once(
    spawn('sh', words, { env: bareEnvironment(), stdio: ['ignore', 'ignore', 'inherit'] }),
    'exit',
  )
  return ended[1]
}

/** `dump` gives all of a database's tables and rows. */
export function testKilledUpgrade(
  t: Test,
  host: Host,
  recorded: RecordedDatabase,
  dump: (location: string) => string,
): void {
  const after =
    (beforeStart: (location: string) => Promise<void>): Host =>
    (t, stage, opening) =>
      host(t, stage, { ...opening, beforeStart })

  t.test('an upgrade that is killed changes nothing, and the next start upgrades and goes on', async (t) => {
    async function killAtEachPoint(location: string): Promise<void> {
      const before = dump(location)
      for (const [point, pattern] of Object.entries(POINTS)) {
        t.equal(await upgradeUntil(location, pattern), 'SIGKILL', `killed ${point}`)
        t.ok(dump(location) === before, 'the database is as it was')
      }
    }
    await compareEndings(t, after(killAtEachPoint), recorded, '1.0.0')
  })

  t.test('an upgrade that is killed just after its commit is whole', async (t) => {
    async function killAfterCommit(location: string): Promise<void> {
      t.equal(await upgradeUntil(location), 'SIGKILL')
      t.match(dump(location), '0012-releases.sql')
    }
    await compareReadings(t, after(killAfterCommit), recorded, '1.0.0')
  })
}
