// What each benchmark measures: `stepgate serve` as a process of its own, on a fresh database.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { cpus, tmpdir } from 'node:os'
import { join } from 'node:path'
import { createInterface } from 'node:readline'
import { request } from 'undici'
import { packagePath } from '#src/kernel/package.js'

export const MACHINE = `Node ${process.version}, ${cpus().length} x ${cpus()[0].model}`
export const MIB = 1024 * 1024

export class BenchService {
  url = ''
  #folder = mkdtempSync(join(tmpdir(), 'stepgate-bench-'))
  #child
  #exited

  async launch(settings = {}, nodeOptions = []) {
    const configPath = join(this.#folder, 'stepgate.json')
    writeFileSync(configPath, JSON.stringify({ server: { port: 0 }, database: { path: 'bench.db' }, ...settings }))
    const words = [...nodeOptions, packagePath('dist/main.js'), 'serve', '--config', configPath]
    this.#child = spawn(process.execPath, words, { env: {}, stdio: ['ignore', 'pipe', 'inherit'] })
    this.#exited = once(this.#child, 'exit')
    const [firstLine] = await once(createInterface(this.#child.stdout), 'line')
    this.url = /http:[^"]+/.exec(firstLine)[0]
    return this
  }

  /** Gives the response envelope with its `status`. A buffer is sent as it is. */
  async send(method, path, body, type = 'application/json') {
    const reply = await request(this.url + path, {
      method,
      headers: body === undefined ? {} : { 'content-type': type },
      body: body instanceof Buffer ? body : JSON.stringify(body),
    })
    return { ...(await reply.body.json()), status: reply.statusCode }
  }

  /** Gives the reply's data, and throws on a refusal. */
  async post(path, body) {
    const { data, error } = await this.send('POST', path, body)
    if (error) throw new Error(`${path}: ${error.message}`)
    return data
  }

  /** The value of each series at /metrics. */
  async metrics() {
    const text = await (await request(`${this.url}/metrics`)).body.text()
    return Object.fromEntries([...text.matchAll(/^(\w\S*) (\S+)$/gm)].map(([, name, value]) => [name, Number(value)]))
  }

  async stop() {
    this.#child.kill()
    await this.#exited
    rmSync(this.#folder, { recursive: true })
  }
}
