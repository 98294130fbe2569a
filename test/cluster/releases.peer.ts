// What a release stored on PostgreSQL opens, whole, in every later one, and goes on without its Temporal workflows.
import t from 'tap'
import { openPostgres } from '#src/db/postgres.js'
import { onCluster } from '../releases/cluster-host.js'
import { POSTGRES, testDatabase } from '../releases/databases.js'
import { testMigrations } from '../releases/migration-cases.js'
import { testSearch } from '../releases/search-cases.js'
import { startServers } from '../support/servers.js'

t.setTimeout(600_000)
const servers = await startServers()
t.teardown(servers.stop)

testDatabase(t, onCluster(servers), POSTGRES)
testSearch(t, onCluster(servers), POSTGRES)
testMigrations(t, () => openPostgres(servers.newCluster().database.url))
