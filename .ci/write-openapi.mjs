// Writes openapi/openapi.json from the operations. A test fails when that file is stale.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { createApp } from '#src/app.js'
import { loadConfiguration } from '#src/configuration/load.js'
import { buildOpenApi } from '#src/http/openapi.js'

const folder = mkdtempSync(join(tmpdir(), 'stepgate-'))
const environment = { STEPGATE_DATABASE: join(folder, 'stepgate.db'), STEPGATE_LOG_LEVEL: 'silent' }
const app = await createApp(loadConfiguration(undefined, environment))
const document = JSON.stringify(buildOpenApi(app.operations), null, 2)
writeFileSync(new URL('../openapi/openapi.json', import.meta.url), `${document}\n`)
await app.close()
rmSync(folder, { recursive: true })
