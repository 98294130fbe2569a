// Writes the files that are generated from the operations and committed. With --check, fails if one is stale.
import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { createApp } from '#src/app.js'
import { loadConfiguration } from '#src/configuration/load.js'
import { buildOpenApi } from '#src/http/openapi.js'
import { packagePath } from '#src/kernel/package.js'
import { clientSource } from './client.mjs'
import { editorSchemas } from './schemas.mjs'

const toJson = (value) => `${JSON.stringify(value, null, 2)}\n`

const app = await createApp(loadConfiguration(undefined, { STEPGATE_LOG_LEVEL: 'silent' }), { purpose: 'scratch' })
const document = toJson(buildOpenApi(app.operations))
await app.close()

const files = [
  ['openapi/openapi.json', document],
  ['src/client/generated.ts', await clientSource(JSON.parse(document))],
  ...editorSchemas().map(([name, schema]) => [`openapi/${name}.schema.json`, toJson(schema)]),
]
for (const [name, text] of files) {
  const path = packagePath(name)
  if (!process.argv.includes('--check')) writeFileSync(path, text)
  else if (!existsSync(path) || readFileSync(path, 'utf8') !== text) {
    console.error(`${name} is stale. Run \`npm run generate\`.`)
    process.exitCode = 1
  }
}
