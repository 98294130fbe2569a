// The least that any durable HTTP service does for a request: an empty route, and one synced commit.
import Sqlite from 'better-sqlite3'
import Fastify from 'fastify'

const db = new Sqlite(process.argv[2])
db.pragma('journal_mode = WAL')
db.pragma('synchronous = FULL')
const insert = db.exec('create table requests (body text)').prepare('insert into requests values (?)')
process.on('disconnect', () => process.exit())
process.send(
  await Fastify()
    .post('/', ({ body }) => insert.run(JSON.stringify(body)))
    .listen({ host: '127.0.0.1', port: 0 }),
)
