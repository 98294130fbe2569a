// Opens a database as a start does, and is killed just before the first statement that matches a pattern. With no
// pattern, it is killed as soon as the upgrade is committed.
import Sqlite from 'better-sqlite3'
import pg from 'pg'
import { openDatabase } from '#src/db/database.js'

const [location, pattern] = process.argv.slice(2)
const die = () => process.kill(process.pid, 'SIGKILL')

function watch(prototype, method, prepareConnection) {
  const original = prototype[method]
  prototype[method] = function (statement, ...rest) {
    const text = statement.text ?? statement
    if (pattern && new RegExp(pattern).test(text)) die()
    if (text === 'begin') prepareConnection?.(this)
    return original.call(this, statement, ...rest)
  }
}

// A small cache makes SQLite write uncommitted pages to disk, as it does in the upgrade of a large database.
watch(Sqlite.prototype, 'prepare', (connection) => connection.exec('pragma cache_size = 1'))
watch(pg.Client.prototype, 'query')
await openDatabase(location)
if (!pattern) die()
