// What a release stored on PostgreSQL opens, whole, in every later one, and goes on without its Temporal workflows.
import t from 'tap'
import { openPostgres } from '#src/db/postgres.js'
import { onCluster } from '../releases/cluster-host.js'
import { POSTGRES, POSTGRES_FEATURES, testDatabase } from '../releases/databases.js'
import { testMigrations } from '../releases/migration-cases.js'
import { testSearch } from '../releases/search-cases.js'
import { testKilledUpgrade } from '../releases/upgrade-cases.js'
import { dumpPostgres, startServers } from '../support/servers.js'

t.setTimeout(1_800_000)
const servers = await startServers()
t.teardown(servers.stop)

testDatabase(t, onCluster(servers), POSTGRES)
testDatabase(t, onCluster(servers), POSTGRES_FEATURES)
testKilledUpgrade(t, onCluster(servers), POSTGRES, dumpPostgres)
testSearch(t, onCluster(servers), POSTGRES)
testMigrations(t, () => openPostgres(servers.newCluster().database.url))
