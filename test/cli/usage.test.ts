// What tells someone how the commands are used.
import { execFile, spawn } from 'node:child_process'
import { once } from 'node:events'
import { createInterface } from 'node:readline'
import { promisify } from 'node:util'
import t from 'tap'
import { bareEnvironment, MAIN, plainNode, QUICK_MAIN, runCommand } from '../support/process.js'
import { writeFiles } from '../support/service.js'
import { value } from '../support/steps.js'

t.test('each command has an example, and the help loads no server', async (t) => {
  const env = bareEnvironment({ NODE_DEBUG: 'esm' })
  const { stdout: out, stderr: err } = await promisify(execFile)('sh', plainNode([MAIN, '--help']), { env })
  t.match(err, /bundle\/main\.js/)
  t.notMatch(err, /node_modules\/|bundle\/app-/)
  const names = out.match(/(?<=^ {2})(?!help)[a-z][a-z-]*/gm) ?? []
  t.ok(names.length >= 9)
  for (const name of names)
    t.match((await runCommand([name, '--help'])).out, new RegExp(`Examples:\\n.*stepgate ${name}`))
})

t.test('a stepgate.yaml in the working directory is not read, and the command says so', async (t) => {
  const cwd = writeFiles({ 'stepgate.yaml': 'definitions: []', 'flow.json': { id: 'flow', steps: [value('a', 1)] } })
  async function toldBy(words: string[], environment?: Record<string, string>): Promise<string> {
    const command = plainNode([...QUICK_MAIN, 'validate', 'flow.json', ...words])
    return (await promisify(execFile)('sh', command, { cwd, env: bareEnvironment(environment) })).stderr
  }
  t.match(await toldBy([]), /^Warning: stepgate\.yaml is not read.*--config stepgate\.yaml/)
  t.equal(await toldBy(['--config', 'stepgate.yaml']), '')
  t.equal(await toldBy([], { STEPGATE_CONFIG: 'stepgate.yaml' }), '')

  const options = { cwd, env: bareEnvironment({ STEPGATE_PORT: '0' }) }
  const serving = spawn('sh', plainNode([...QUICK_MAIN, 'serve']), options)
  const [line] = (await once(createInterface(serving.stdout), 'line')) as [string]
  serving.kill()
  await once(serving, 'exit')
  t.match(JSON.parse(line), { level: 40, msg: /^stepgate\.yaml is not read/ }, 'serve, with no terminal')
  const relaying = promisify(execFile)('sh', plainNode([...QUICK_MAIN, 'mcp']), options)
  relaying.child.stdin?.end()
  t.match((await relaying).stderr, /^Warning: stepgate\.yaml is not read/, 'mcp')
})
