// What runs in the thread that backups.ts starts. One read transaction makes the copy, so it is of one moment.
import { workerData } from 'node:worker_threads'
import Sqlite from 'better-sqlite3'

const { source, destination } = workerData as { source: string; destination: string }
const connection = new Sqlite(source, { readonly: true })
try {
  connection.pragma('synchronous = FULL')
  connection.prepare('vacuum into ?').run(destination)
} catch (error) {
  // The binding's own errors do not survive the way out of a thread.
  throw new Error((error as Error).message, { cause: error })
} finally {
  connection.close()
}
