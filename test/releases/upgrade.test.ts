// A killed upgrade on SQLite. The same cases run on PostgreSQL in test/cluster/releases.peer.ts.
import Sqlite from 'better-sqlite3'
import t from 'tap'
import { SQLITE } from './databases.js'
import { onSqlite } from './host.js'
import { testKilledUpgrade } from './upgrade-cases.js'

/** It only reads, so that the `-wal` file stays as the kill left it. */
function dumpSqlite(path: string): string {
  const db = new Sqlite(path, { readonly: true })
  const schema = db.prepare<[], { type: string; name: string }>('select type, name, sql from sqlite_schema').all()
  const rows = schema
    .filter(({ type }) => type === 'table')
    .map(({ name }) => db.prepare(`select * from ${name}`).all())
  const integrity = db.pragma('integrity_check')
  db.close()
  return JSON.stringify({ schema, rows, integrity })
}

testKilledUpgrade(t, onSqlite, SQLITE, dumpSqlite)
