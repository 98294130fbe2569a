// Migrations on SQLite. The same cases run on PostgreSQL in test/cluster/releases.peer.ts.
import { join } from 'node:path'
import t from 'tap'
import { openSqlite } from '#src/db/sqlite.js'
import { writeFiles } from '../support/service.js'
import { testMigrations } from './migration-cases.js'

testMigrations(t, () => openSqlite(join(writeFiles({}), 'test.db')))
