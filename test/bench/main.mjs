// `npm run bench [part…]`. It fails if a figure is not what it must be.
import { execFileSync } from 'node:child_process'
import { existsSync, readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { misses } from './figures.mjs'
import { MACHINE } from './service.mjs'

const PARTS = [
  'race',
  'drop-in',
  'start',
  'length',
  'waiting',
  'queue',
  'stored',
  'search',
  'models',
  'limits',
  'batch',
  'outage',
  'growth',
  'streams',
  'suites',
  'cluster',
]
const PEERS = [
  '@langchain/langgraph',
  '@langchain/langgraph-checkpoint-sqlite',
  '@mastra/core',
  '@mastra/libsql',
  '@portkey-ai/gateway',
]
const cwd = fileURLToPath(new URL('.', import.meta.url))
const chosen = process.argv.length > 2 ? process.argv.slice(2) : PARTS

console.log(MACHINE)
if (chosen.includes('race') || chosen.includes('drop-in')) {
  if (!PEERS.every((name) => existsSync(join(cwd, 'node_modules', name)))) {
    execFileSync('npm', ['ci', '--ignore-scripts', '--no-audit', '--no-fund', '--loglevel=error'], {
      cwd,
      stdio: 'inherit',
    })
    // LangGraph then finds the project's own build, so both sides have the same SQLite.
    rmSync(join(cwd, 'node_modules/better-sqlite3'), { recursive: true })
  }
  const versionOf = (name) => JSON.parse(readFileSync(join(cwd, 'node_modules', name, 'package.json'), 'utf8')).version
  console.log(PEERS.map((name) => `${name} ${versionOf(name)}`).join(', '))
}
for (const part of chosen) await (await import(`./parts/${part}.mjs`)).run()
console.log(misses.length > 0 ? `Missed: ${misses.join('; ')}` : 'Every figure is what it must be.')
process.exitCode = misses.length > 0 ? 1 : 0
