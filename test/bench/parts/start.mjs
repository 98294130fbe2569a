// How long a command takes as it is shipped, with no service running, against a bare start of Node.
import { execFileSync } from 'node:child_process'
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { packagePath } from '../../../dist/kernel/package.js'
import { judge, median, show, spread } from '../figures.mjs'
import { BenchService } from '../service.mjs'

const ROUNDS = 11
const MAIN = packagePath('dist/main.js')
const BARE = 'a bare start of Node'
const GATE = 'id: short\nrequirements:\n  - type: content_length\n    criteria: { maxLength: 100 }\n'

export async function run() {
  console.log(`The start, in ms: the median of ${ROUNDS} rounds in which the sides take turns`)
  const home = mkdtempSync(join(tmpdir(), 'stepgate-bench-'))
  writeFileSync(join(home, 'short.yaml'), GATE)
  writeFileSync(join(home, 'empty.js'), '')
  const checks = {
    'check, a gate in a file': [MAIN, 'check', 'short.yaml'],
    'check, a shipped gate by its id': [MAIN, 'check', 'no-leaked-secrets'],
  }
  const times = {}
  const note = (name, start) => (times[name] ??= []).push(performance.now() - start)
  for (let round = 0; round < ROUNDS; round++) {
    for (const [name, words] of Object.entries(checks)) {
      for (const [side, given] of [
        [BARE, ['empty.js']],
        [name, words],
      ]) {
        const start = performance.now()
        // No other variable: NODE_EXTRA_CA_CERTS alone can double a bare start. It throws unless the text passes.
        execFileSync(process.execPath, given, { cwd: home, env: { HOME: home }, input: 'A line of text.\n' })
        note(side, start)
      }
    }
    const start = performance.now()
    const service = await new BenchService().launch()
    note('serve, until it listens', start)
    await service.stop()
  }
  rmSync(home, { recursive: true })

  for (const [name, values] of Object.entries(times)) show(name, spread(values))
  for (const name of Object.keys(checks))
    judge(`${name}, against Node`, median(times[name]) / median(times[BARE]), { atMost: 20 })
}
