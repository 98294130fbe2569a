// Searching, bulk actions and usage, on two instances.
import t from 'tap'
import { startProcess } from '../support/process.js'
import { testSecondDay } from '../support/search-cases.js'
import { startServers } from '../support/servers.js'
import { startWorld } from '../support/world.js'

t.setTimeout(600_000)
const servers = await startServers()
t.teardown(servers.stop)
const world = await startWorld(t)
const settings = { ...world.settings, ...servers.newCluster() }

testSecondDay(t, world, ...(await Promise.all([startProcess(t, settings), startProcess(t, settings)])))
