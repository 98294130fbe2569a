// PostgreSQL and Temporal's development server, on loopback.
import { type ChildProcess, execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import { chownSync, mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { createInterface } from 'node:readline'
import { freePort } from './ports.js'
import { findProgram } from './programs.js'

/** PostgreSQL refuses to run as root. */
const NOBODY = process.getuid?.() === 0 ? { uid: 65534, gid: 65534 } : undefined

export class Server {
  readonly #launch: () => ChildProcess
  readonly #readyLine: RegExp
  #child?: ChildProcess

  constructor(launch: () => ChildProcess, readyLine: RegExp) {
    this.#launch = launch
    this.#readyLine = readyLine
  }

  start(): Promise<this> {
    const child = (this.#child = this.#launch())
    const said: string[] = []
    return new Promise((resolve, reject) => {
      child.once('exit', () => reject(new Error(said.join('\n'))))
      for (const input of [child.stdout, child.stderr])
        if (input)
          createInterface(input).on('line', (line) =>
            this.#readyLine.test(line) ? resolve(this) : said.length < 20 && said.push(line),
          )
    })
  }

  async stop(signal: NodeJS.Signals): Promise<void> {
    if (this.#child?.kill(signal)) await once(this.#child, 'exit')
  }
}

export interface Servers {
  postgres: Server
  temporal: Server
  /** The settings for a new, empty database and a task queue of its own. */
  newCluster: () => { database: { url: string }; temporal: { address: string; taskQueue: string } }
  stop: () => Promise<void>
}

/**
 * A database as plain SQL, which any client can send to any version of PostgreSQL: it has no `psql` commands, owners or
 * session settings. Stored text is JSON, so no line of it can be mistaken for one of those.
 */
export function dumpPostgres(url: string): string {
  const words = ['--inserts', '--no-owner', '--no-privileges', '--encoding=UTF8', url]
  const dump = execFileSync(findProgram('pg_dump'), words, { encoding: 'utf8', maxBuffer: Infinity })
  return dump
    .split('\n')
    .filter((line) => !/^(?:$|--|\\|SET |SELECT pg_catalog\.set_config)/.test(line))
    .join('\n')
}

/** `temporalSettings` are of its dynamic configuration, each as `name=value`. */
export async function startServers(temporalSettings: string[] = []): Promise<Servers> {
  const folder = mkdtempSync(join(tmpdir(), 'stepgate-servers-'))
  if (NOBODY) chownSync(folder, NOBODY.uid, NOBODY.gid)
  const [postgresPort, temporalPort] = [String(await freePort()), String(await freePort())]
  const data = join(folder, 'postgres')
  execFileSync(findProgram('initdb'), ['-D', data, '-U', 'stepgate', '-A', 'trust', '-E', 'UTF8', '--no-sync'], {
    ...NOBODY,
    cwd: folder,
  })
  const postgresWords = ['-D', data, '-p', postgresPort, '-h', '127.0.0.1', '-k', folder]
  const temporalWords = [
    'server',
    'start-dev',
    '--headless',
    '--ip',
    '127.0.0.1',
    '--port',
    temporalPort,
    '--db-filename',
    join(folder, 'temporal.db'),
    ...temporalSettings.flatMap((setting) => ['--dynamic-config-value', setting]),
  ]
  const [postgres, temporal] = await Promise.all([
    new Server(
      () => spawn(findProgram('postgres'), postgresWords, { ...NOBODY, cwd: folder }),
      /ready to accept connections/,
    ).start(),
    new Server(() => spawn(findProgram('temporal'), temporalWords), /Server: /).start(),
  ])
  let made = 0
  return {
    postgres,
    temporal,
    newCluster() {
      const name = `cluster_${++made}`
      execFileSync(findProgram('createdb'), ['-h', '127.0.0.1', '-p', postgresPort, '-U', 'stepgate', name])
      return {
        database: { url: `postgres://stepgate@127.0.0.1:${postgresPort}/${name}` },
        temporal: { address: `127.0.0.1:${temporalPort}`, taskQueue: name },
      }
    },
    async stop() {
      await Promise.all([postgres.stop('SIGQUIT'), temporal.stop('SIGKILL')])
      rmSync(folder, { recursive: true, force: true })
    },
  }
}
