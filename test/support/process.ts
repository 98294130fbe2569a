import { type ChildProcess, spawn } from 'node:child_process'
import { once } from 'node:events'
import { dirname } from 'node:path'
import { createInterface } from 'node:readline'
import { text } from 'node:stream/consumers'
import type { Test } from 'tap'
import { packagePath } from '#src/kernel/package.js'
import { Api, type Json } from './api.js'
import { writeConfiguration, writeFiles } from './service.js'

/**
 * The words with which `sh` runs a Node program. tap puts its loaders into every process that a test starts, where they
 * slow the start and take over the signals, so they are taken out again.
 */
export function plainNode(words: string[], shellPrefix = ':'): string[] {
  return ['-c', `unset NODE_OPTIONS NODE_V8_COVERAGE; ${shellPrefix}; exec "$@"`, 'sh', process.execPath, ...words]
}

/** The command as it is shipped. */
export const MAIN = packagePath('dist/main.js')
/** Node's words for the same command, tuned for a process that lives for seconds. */
export const QUICK_MAIN = [`--require=${packagePath('test/support/quick-start.cjs')}`, MAIN]

/** None of the developer's own keys or settings. */
export function bareEnvironment(more: Record<string, string> = {}): Record<string, string | undefined> {
  return { PATH: process.env.PATH, HOME: writeFiles({}), ...more }
}

export interface Ending {
  status: number
  out: string
  err: string
}

/** Starts `stepgate` with `words`, and pipes `input` to it. */
export function startCommand(
  words: string[],
  input = '',
  environment?: Record<string, string>,
): { child: ChildProcess; ended: Promise<Ending> } {
  const child = spawn('sh', plainNode([...QUICK_MAIN, ...words]), { env: bareEnvironment(environment) })
  child.stdin.on('error', () => {}).end(input)
  const parts = Promise.all([text(child.stdout), text(child.stderr), once(child, 'exit') as Promise<[number]>])
  return { child, ended: parts.then(([out, err, [status]]) => ({ status, out, err })) }
}

export function runCommand(...given: Parameters<typeof startCommand>): Promise<Ending> {
  return startCommand(...given).ended
}

/** `stepgate serve` as a process of its own, which can really be killed. */
export class ServiceProcess extends Api {
  readonly configPath: string
  readonly folder: string
  readonly log: Json[] = []
  #child?: ChildProcess

  constructor(configPath: string) {
    super('')
    this.configPath = configPath
    this.folder = dirname(configPath)
  }

  /** `shellPrefix` is run first, in the shell that then becomes the service. */
  async launch(shellPrefix?: string): Promise<this> {
    const words = plainNode([...QUICK_MAIN, 'serve', '--config', this.configPath], shellPrefix)
    const child = spawn('sh', words, {
      env: bareEnvironment({ STEPGATE_LOG_LEVEL: 'info' }),
      stdio: ['ignore', 'pipe', 'inherit'],
    })
    this.#child = child
    this.url = await new Promise((resolve, reject) => {
      child.once('exit', (status) => reject(new Error(`The service exited with ${status}`)))
      createInterface(child.stdout).on('line', (line) => {
        this.log.push(JSON.parse(line) as Json)
        const url = /listening at (http:[^"]+)/.exec(line)?.[1]
        if (url) resolve(url)
      })
    })
    return this
  }

  signal(signal: 'SIGSTOP' | 'SIGCONT'): void {
    this.#child?.kill(signal)
  }

  /** Gives the exit status. */
  async kill(signal: NodeJS.Signals = 'SIGKILL'): Promise<number | null> {
    const child = this.#child
    if (!child || child.exitCode !== null || child.signalCode !== null) return child?.exitCode ?? null
    child.kill(signal)
    return ((await once(child, 'close')) as [number | null])[0]
  }

  async crash(): Promise<void> {
    await this.kill()
    await this.launch()
  }
}

export function startProcess(t: Test, settings: Json = {}, shellPrefix?: string): Promise<ServiceProcess> {
  const service = new ServiceProcess(writeConfiguration(settings))
  t.teardown(() => service.kill())
  return service.launch(shellPrefix)
}
