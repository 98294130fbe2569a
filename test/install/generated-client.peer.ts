// The OpenAPI document in the hands of outside tools.
import { symlinkSync } from 'node:fs'
import { join } from 'node:path'
import t from 'tap'
import { packagePath } from '#src/kernel/package.js'
import { EIGHT_CALLS, type SpecifiedCall } from '../support/eight-calls.js'
import { startService, writeFiles } from '../support/service.js'
import { sh } from './machine.js'
import { STRICT_PROJECT, TSC } from './strict-project.js'

const { url } = await startService(t)
const project = writeFiles(STRICT_PROJECT)
symlinkSync(packagePath('node_modules'), join(project, 'node_modules'))

/** Each request is a literal and each field a path, so that the compiler holds both against the generated types. */
function sourceOf({ method, path, params, body, gives }: SpecifiedCall, index: number): string {
  const options = JSON.stringify({ params: params && { path: params }, body }).replace(
    '"executionId":""',
    'executionId: reply1.data!.data.executionId',
  )
  return `const reply${index} = await client.${method}('${path}', ${options})
console.log(JSON.stringify(reply${index}.data?.data?.${gives[0].replaceAll('.', '?.')}))`
}

t.test("Redocly's linter accepts the document that is served", async (t) => {
  const offline = { REDOCLY_TELEMETRY: 'off', REDOCLY_SUPPRESS_UPDATE_NOTICE: 'true' }
  const report = await sh(project, `node_modules/.bin/redocly lint --format=json ${url}/openapi.json`, offline)
  t.strictSame(
    (JSON.parse(report) as { problems: { ruleId: string }[] }).problems.map(({ ruleId }) => ruleId),
    // Both are warnings. The package names no licence, and the specification fixes the two paths under /templates.
    ['info-license', 'no-ambiguous-paths'],
  )
})

t.test('a client that is generated from it makes the eight calls', async (t) => {
  const program = `import createClient from 'openapi-fetch'
import type { paths } from './generated.js'
const client = createClient<paths>({ baseUrl: '${url}' })
${EIGHT_CALLS.map(sourceOf).join('\n')}`
  writeFiles({ 'program.ts': program }, project)
  await sh(project, `node_modules/.bin/openapi-typescript ${url}/openapi.json --output generated.ts`)
  t.strictSame(
    (await sh(project, `${TSC} && node program.js`)).trimEnd().split('\n'),
    EIGHT_CALLS.map(({ gives }) => JSON.stringify(gives[1])),
  )
})
