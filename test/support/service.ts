import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import type { Test } from 'tap'
import { type App, createApp, type AppOptions } from '#src/app.js'
import { loadConfiguration } from '#src/configuration/load.js'
import { Api, type Json } from './api.js'

const scratch = mkdtempSync(join(tmpdir(), 'stepgate-test-'))
process.on('exit', () => rmSync(scratch, { recursive: true, force: true }))

export type Files = Record<string, string | Uint8Array | object>

export function writeFiles(files: Files, folder = mkdtempSync(join(scratch, 'case-'))): string {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true })
    writeFileSync(
      join(folder, name),
      typeof content === 'string' || content instanceof Uint8Array ? content : JSON.stringify(content),
    )
  }
  return folder
}

/** Every byte of the database in `folder`, free pages and journal included. */
export function storedText(folder: string): string {
  const names = readdirSync(folder).filter((name) => /^test\.db(?:-wal)?$/.test(name))
  return names.map((name) => readFileSync(join(folder, name), 'latin1')).join('')
}

/** Gives the path of a configuration with a database of its own and any free port. */
export function writeConfiguration(settings: Json = {}, files: Files = {}): string {
  const whole = {
    database: { path: 'test.db' },
    log: { level: 'silent' },
    ...settings,
    server: { port: 0, ...(settings.server as Json) },
  }
  return join(writeFiles({ ...files, 'stepgate.json': whole }), 'stepgate.json')
}

/** The real app on a real SQLite file, in this process. */
export class Service extends Api {
  readonly configPath: string
  readonly folder: string
  app?: App
  readonly #surroundings: AppOptions

  constructor(configPath: string, surroundings: AppOptions) {
    super('')
    this.configPath = configPath
    this.folder = dirname(configPath)
    this.#surroundings = surroundings
  }

  /** Calls in flight are cut off, as by a crash. */
  async stop(): Promise<void> {
    const { app } = this
    this.app = undefined
    await app?.close(0)
  }

  async restart(): Promise<this> {
    await this.stop()
    this.app = await createApp(loadConfiguration(this.configPath, {}), this.#surroundings)
    this.url = await this.app.listen()
    return this
  }
}

export function startService(
  t: Test,
  settings: Json = {},
  { files, ...surroundings }: AppOptions & { files?: Files } = {},
): Promise<Service> {
  const service = new Service(writeConfiguration(settings, files), surroundings)
  t.teardown(() => service.stop())
  return service.restart()
}
