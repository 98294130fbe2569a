// What each benchmark measures: `stepgate serve` as a process of its own, on a fresh database.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { cpus, tmpdir } from 'node:os'
import { join } from 'node:path'
import { createInterface } from 'node:readline'
import { setTimeout as sleep } from 'node:timers/promises'
import Sqlite from 'better-sqlite3'
import { packagePath } from '../../dist/kernel/package.js'
import { clientOf } from './client.mjs'
import { misses, show } from './figures.mjs'

export const MACHINE = `Node ${process.version}, ${cpus().length} x ${cpus()[0].model}`
export const MIB = 1024 * 1024
/** A process's sockets close a moment before its exit is reported. */
const EXIT_NOTICE_MS = 500

export class BenchService {
  url = ''
  /** Sent with each request, if set. */
  key
  #folder = mkdtempSync(join(tmpdir(), 'stepgate-bench-'))
  #call
  #child
  #exited

  async launch(settings = {}, nodeOptions = []) {
    const configPath = join(this.#folder, 'stepgate.json')
    writeFileSync(configPath, JSON.stringify({ server: { port: 0 }, database: { path: 'bench.db' }, ...settings }))
    const profiling = process.env.PROFILE_TO ? ['--cpu-prof', `--cpu-prof-dir=${process.env.PROFILE_TO}`] : []
    const words = [...profiling, ...nodeOptions, packagePath('dist/main.js'), 'serve', '--config', configPath]
    this.#child = spawn(process.execPath, words, { env: {}, stdio: ['ignore', 'pipe', 'inherit'] })
    this.#exited = once(this.#child, 'exit')
    const lines = createInterface(this.#child.stdout)
    const [firstLine] = await once(lines, 'line')
    lines.close()
    this.#child.stdout.resume()
    this.url = /http:[^"]+/.exec(firstLine)[0]
    this.#call = clientOf(this.url)
    return this
  }

  /** Gives the response envelope with its `status`. A buffer is sent as it is. */
  async send(method, path, body, type = 'application/json', otherHeaders = {}) {
    const headers = { ...otherHeaders }
    if (body !== undefined) headers['content-type'] = type
    if (this.key) headers.authorization = `Bearer ${this.key}`
    const { status, bytes } = await this.#call(
      method,
      path,
      headers,
      body instanceof Buffer ? body : JSON.stringify(body),
    )
    return Object.assign(JSON.parse(bytes), { status })
  }

  /** Gives the reply's data, and throws on a refusal. */
  async post(path, body, headers) {
    const { data, error } = await this.send('POST', path, body, undefined, headers)
    if (error) throw new Error(`${path}: ${error.message}`)
    return data
  }

  /** Gives the reply's envelope, and throws on a refusal. */
  async get(path) {
    const reply = await this.send('GET', path)
    if (reply.error) throw new Error(`${path}: ${reply.error.message}`)
    return reply
  }

  /** Gives the execution once it is no longer running, or as it stands at `deadline`, a time since the epoch. */
  async settled(executionId, deadline = Infinity) {
    for (;;) {
      const wait = Math.max(Math.min(deadline - Date.now(), 55_000), 0)
      const { data } = await this.get(`/executions/${executionId}?wait=${wait}`)
      if (data.status !== 'running' || wait === 0) return data
    }
  }

  /**
   * Does `work` and then stops the service. An error counts as a miss of `name`, so that later parts still run.
   * The process is killed after `withinMs`, which fails every request that `work` could hang on.
   */
  async runAndStop(name, withinMs, work) {
    let overdue
    const timer = setTimeout(() => {
      overdue = `not done within ${withinMs / 1000} s`
      this.#child.kill('SIGKILL')
    }, withinMs)
    try {
      await work()
    } catch (error) {
      const exit = await Promise.race([this.#exited, sleep(EXIT_NOTICE_MS)])
      const death = exit && `the process died (${exit[1] ?? exit[0]})`
      misses.push(name)
      show(name, `${overdue ?? death ?? error.message}  MISSED`)
    }
    await this.stop()
    clearTimeout(timer)
  }

  /** The value of each series at /metrics. */
  async metrics() {
    const text = String((await this.#call('GET', '/metrics')).bytes)
    return Object.fromEntries([...text.matchAll(/^(\w\S*) (\S+)$/gm)].map(([, name, value]) => [name, Number(value)]))
  }

  storedBytes() {
    const db = new Sqlite(join(this.#folder, 'bench.db'), { readonly: true })
    const bytes = db.pragma('page_count', { simple: true }) * db.pragma('page_size', { simple: true })
    db.close()
    return bytes
  }

  /** The most that was ever resident, as Linux has it. */
  peakBytes() {
    return 1024 * Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${this.#child.pid}/status`, 'utf8'))[1])
  }

  /** Keeps the database, for another `launch`. */
  async end() {
    this.#child.kill()
    await this.#exited
  }

  async stop() {
    await this.end()
    rmSync(this.#folder, { recursive: true })
  }
}
