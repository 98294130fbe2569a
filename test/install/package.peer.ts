// The package as its users get it: from a tarball or a git URL, into a project or globally.
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import t, { type Test } from 'tap'
import { packagePath, VERSION } from '#src/kernel/package.js'
import { Api } from '../support/api.js'
import { writeFiles } from '../support/service.js'
import { freshCheckout, serve, sh } from './machine.js'
import { STRICT_PROJECT, TSC } from './strict-project.js'
import { tryOut } from './try-out.js'

const PROGRAM = `
import { createClient, type Execution, ErrorCode, StepgateError, type Workflow } from 'stepgate/client'

const client = createClient({ baseUrl: URL_OF_SERVICE })
const definition: Workflow = { id: 'typed', steps: [{ id: 'a', type: 'transform', config: { value: '{{ n | plus: 1 }}' } }] }
await client.createWorkflow({ definition })
const execution: Execution = (await client.executeWorkflow({ workflowId: 'typed', inputs: { n: 1 }, wait: 20_000 })).data
// @ts-expect-error: the types are not \`any\`
const mistyped: number = execution.executionId
const refusal: unknown = await client.getWorkflow({ workflowId: 'absent' }).catch((error: unknown) => error)
console.log(JSON.stringify([execution.finalResult, refusal instanceof StepgateError && refusal.code === ErrorCode.NOT_FOUND]))
`

/** The suite needs no key. With no service running, the command reads the package's own definitions. */
async function runsShippedSuite(t: Test, cwd: string, command: string): Promise<void> {
  const report = await sh(cwd, `${command} test ticket-triage`, { STEPGATE_DATABASE: join(writeFiles({}), 'own.db') })
  t.match(report, /^ticket-triage +latest +(\d+)\/\1 [^]*^1 of 1 suite passed\.$/m, 'a shipped suite')
}

const checkout = await freshCheckout()
await sh(checkout, 'git init -q && git add -A && git -c user.name=test -c user.email=test@example.com commit -qm Test')
const gitUrl = `git+file://${checkout}`
const TARBALL = `stepgate-${VERSION}.tgz`
const packed = writeFiles({})
await sh(packagePath(''), `npm pack --pack-destination ${packed}`)
const tarball = join(packed, TARBALL)

for (const [name, source, installGlobally = ''] of [
  ['a tarball', tarball, `npm install -g ${tarball}`],
  // Given the URL itself and -g, npm builds the package in the very folder that it is unpacking it into.
  ['a git URL', gitUrl, `npm pack ${gitUrl} && npm install -g ./${TARBALL}`],
]) {
  t.test(`from ${name}, into a project`, async (t) => {
    const project = writeFiles(STRICT_PROJECT)
    await sh(project, `npm install ${source}`)
    t.notOk(existsSync(join(project, 'node_modules/@temporalio')), "Temporal's packages are left out")
    const url = await serve(t, project, 'node_modules/.bin/stepgate serve')
    await tryOut(t, new Api(url))
    await runsShippedSuite(t, project, 'node_modules/.bin/stepgate')

    writeFiles({ 'program.ts': PROGRAM.replace('URL_OF_SERVICE', JSON.stringify(url)) }, project)
    t.equal(await sh(project, `${TSC} && node program.js`), '[{"a":2},true]\n', 'the client, in a strict project')
  })

  t.test(`from ${name}, globally`, async (t) => {
    const [prefix, elsewhere] = [writeFiles({}), writeFiles({})]
    await sh(elsewhere, installGlobally, { npm_config_prefix: prefix })
    await tryOut(t, new Api(await serve(t, elsewhere, `${prefix}/bin/stepgate serve`)))
    await runsShippedSuite(t, elsewhere, `${prefix}/bin/stepgate`)
    t.match(
      await sh(elsewhere, `echo '{}' | ${prefix}/bin/stepgate check valid-json 2>&1`, { STEPGATE_DATABASE: 'own.db' }),
      /passed/,
    )
  })
}
