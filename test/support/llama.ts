// A real llama-server on loopback, with an untrained model.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { createInterface } from 'node:readline'
import type { Test } from 'tap'
import { freePort } from './ports.js'
import { findProgram } from './programs.js'
import { writeFiles } from './service.js'
import { untrainedModel } from './untrained-model.js'

/** Gives its address, without `/v1`. Its model answers `saying`, or the shortest value that a schema's grammar allows. */
export async function startLlama(t: Test, saying = 'Thank you.'): Promise<string> {
  const port = await freePort()
  const folder = writeFiles({ 'untrained.gguf': untrainedModel(saying) })
  const words = `--model untrained.gguf --host 127.0.0.1 --port ${port} --offline --jinja --threads 1 --parallel 1`
  const server = spawn(findProgram('llama-server'), words.split(' '), {
    cwd: folder,
    env: { HOME: folder },
    stdio: ['ignore', 'ignore', 'pipe'],
  })
  const closed = once(server, 'close')
  t.teardown(() => {
    server.kill()
    return closed
  })
  const log: string[] = []
  return new Promise((resolve, reject) => {
    closed.then(() => reject(new Error(`llama-server exited:\n${log.join('\n')}`)), reject)
    createInterface(server.stderr).on('line', (line) => {
      log.push(line)
      // It says so once the model is loaded.
      if (line.includes('listening on')) resolve(`http://127.0.0.1:${port}`)
    })
  })
}
