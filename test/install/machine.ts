// A user's machine: folders outside the checkout, npm, and the programs that it installs.
import { execFile, spawn } from 'node:child_process'
import { once } from 'node:events'
import { cpSync, existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { createInterface } from 'node:readline'
import { promisify } from 'node:util'
import { createTarGzip } from 'nanotar'
import type { Test } from 'tap'
import { packagePath } from '#src/kernel/package.js'
import { writeFiles } from '../support/service.js'

type Environment = Record<string, string | undefined>

/** better-sqlite3's install script takes this in place of a download, or of three minutes' compiling for each install. */
async function offerPrebuiltBinding(): Promise<string> {
  const read = (name: string): Buffer => readFileSync(packagePath(`node_modules/better-sqlite3/${name}`))
  const { version } = JSON.parse(String(read('package.json'))) as { version: string }
  const name = 'build/Release/better_sqlite3.node'
  const target = `node-v${process.versions.modules}-${process.platform}-${process.arch}`
  return writeFiles({
    [`better-sqlite3-v${version}-${target}.tar.gz`]: await createTarGzip([{ name, data: read(name) }]),
  })
}

/** The user's settings for npm stay. What tap and `npm run` add goes, so that nothing is found in the checkout. */
const ENVIRONMENT: Environment = {
  ...Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^(NODE_|TAP|_TAP|STEPGATE_|npm_(?!config_))/.test(name)),
  ),
  PATH: process.env.PATH?.split(':')
    .filter((folder) => !folder.includes('node_modules'))
    .join(':'),
  npm_config_better_sqlite3_local_prebuilds: await offerPrebuiltBinding(),
  npm_config_prefer_offline: 'true',
  npm_config_audit: 'false',
}

/** Runs a line of shell, and gives its output. */
export async function sh(cwd: string, line: string, more: Environment = {}): Promise<string> {
  const options = { cwd, env: { ...ENVIRONMENT, ...more }, maxBuffer: 2 ** 26 }
  const { stdout } = await promisify(execFile)('sh', ['-ec', line], options).catch(
    (error: Error & { stdout: string }) => {
      throw new Error(`${error.message}\n${error.stdout}`)
    },
  )
  return stdout
}

/** The working tree as a new clone would have it, with nothing installed or built. */
export async function freshCheckout(): Promise<string> {
  const folder = writeFiles({})
  const names = await sh(packagePath(''), 'git ls-files -z --cached --others --exclude-standard')
  for (const name of names.split('\0'))
    if (name && existsSync(packagePath(name))) cpSync(packagePath(name), join(folder, name))
  return folder
}

/** Starts a service by a line of shell, and gives its address. */
export async function serve(t: Test, cwd: string, line: string, more: Environment = {}): Promise<string> {
  const env = { ...ENVIRONMENT, STEPGATE_PORT: '0', STEPGATE_DATABASE: join(writeFiles({}), 'stepgate.db'), ...more }
  const service = spawn('sh', ['-c', `exec ${line}`], { cwd, env, stdio: ['ignore', 'pipe', 'inherit'] })
  const exited = once(service, 'exit')
  t.teardown(() => service.kill() && exited)
  for await (const said of createInterface(service.stdout)) {
    const port = /listening at http:[^"]+:(\d+)/.exec(said)?.[1]
    if (!port) continue
    service.stdout.resume()
    return `http://127.0.0.1:${port}`
  }
  throw new Error(`\`${line}\` ended without listening`)
}
