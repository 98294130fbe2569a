// No Docker engine is assumed. The Dockerfile's steps are replayed in folders, each stage in one of its own.
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync } from 'node:fs'
import { basename, join } from 'node:path'
import t from 'tap'
import { packagePath } from '#src/kernel/package.js'
import { Api } from '../support/api.js'
import { findProgram } from '../support/programs.js'
import { writeFiles } from '../support/service.js'
import { freshCheckout, serve, sh } from './machine.js'
import { tryOut } from './try-out.js'

const KEY = 'key-of-the-test-container'

interface Image {
  folder: string
  environment: Record<string, string>
  /** The words of ENTRYPOINT, CMD and HEALTHCHECK. */
  commands: Record<string, string[]>
}

/** The ignore file shuts out everything, and then lets in a few names. */
async function buildContext(): Promise<string> {
  const context = await freshCheckout()
  const rules = readFileSync(join(context, '.dockerignore'), 'utf8').split('\n')
  for (const name of readdirSync(context))
    if (!rules.includes(`!${name}`)) rmSync(join(context, name), { recursive: true })
  return context
}

const assignmentsIn = (words: string[]): Record<string, string> =>
  Object.fromEntries(words.map((word) => word.split('=') as [string, string]))

async function replayDockerfile(buildArguments: Record<string, string>): Promise<Image> {
  const folders: Record<string, string> = { '': await buildContext() }
  let image: Image = { folder: '', environment: {}, commands: {} }
  const lines =
    readFileSync(packagePath('Dockerfile'), 'utf8')
      .replace(/\\\n/g, '')
      .match(/^[A-Z].*/gm) ?? []
  for (const line of lines) {
    const [instruction = '', ...words] = line.split(/ +/)
    if (instruction === 'FROM')
      image = { folder: (folders[words[2] ?? 'last'] = writeFiles({})), environment: {}, commands: {} }
    else if (instruction === 'ARG' || instruction === 'ENV')
      Object.assign(image.environment, assignmentsIn(words), buildArguments)
    else if (line.endsWith(']')) image.commands[instruction] = JSON.parse(line.slice(line.indexOf('['))) as string[]
    // The one other step makes the volume's folder, at the root of the machine.
    else if (instruction === 'RUN' && line.includes('npm ')) await sh(image.folder, words.join(' '), image.environment)
    else if (instruction === 'COPY') {
      const from = folders[words[0]?.startsWith('--from=') ? String(words.shift()).slice('--from='.length) : ''] ?? ''
      const target = String(words.pop())
      mkdirSync(image.folder, { recursive: true })
      for (const source of words.map((word) => word.replace('/app/', '')))
        cpSync(join(from, source), join(image.folder, target, target.endsWith('/') ? basename(source) : ''), {
          recursive: true,
          verbatimSymlinks: true,
        })
    }
  }
  return image
}

const lineOf = (words: string[] = []): string => words.map((word) => `'${word}'`).join(' ')

t.test("the image's files serve, with production dependencies only", async (t) => {
  const { folder, environment, commands } = await replayDockerfile({})
  const unwanted = ['typescript', 'tap', '@temporalio/worker'].filter((name) =>
    existsSync(join(folder, 'node_modules', name)),
  )
  t.strictSame(unwanted, [])
  const { STEPGATE_PORT: _port, STEPGATE_DATABASE: _database, STEPGATE_HOST: _host, ...rest } = environment
  const start = `${lineOf(commands.ENTRYPOINT)} ${lineOf(commands.CMD)}`
  const url = await serve(t, folder, start, { ...rest, STEPGATE_ADMIN_KEY: KEY })
  await tryOut(t, new Api(url, { authorization: `Bearer ${KEY}` }))
  await t.resolves(sh(folder, lineOf(commands.HEALTHCHECK), { STEPGATE_PORT: new URL(url).port }), 'the health check')
})

t.test("the cluster's image can load the Temporal driver", async (t) => {
  const { folder } = await replayDockerfile({ WITH_TEMPORAL: 'true' })
  t.notOk(existsSync(join(folder, 'node_modules/tap')))
  await t.resolves(sh(folder, 'node dist/executions/temporal/driver.js'))
})

t.test('docker-compose accepts the compose file, and asks for the key', async (t) => {
  const config = `${findProgram('docker-compose')} --profile cluster config --services`
  t.match(await sh(packagePath(''), config, { STEPGATE_ADMIN_KEY: KEY }), /^stepgate-2$/m)
  await t.rejects(sh(packagePath(''), config), /STEPGATE_ADMIN_KEY/)
})
