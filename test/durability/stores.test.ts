import t from 'tap'
import { AUTH } from '../support/access.js'
import { startService } from '../support/service.js'
import { testStores } from '../support/store-cases.js'

testStores(t, await startService(t, { auth: AUTH }))
