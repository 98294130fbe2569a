// SEED=n runs one seed again. SEEDS=n runs more than the default.
import assert from 'node:assert/strict'
import { cpSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import t from 'tap'
import { decide } from '#src/executions/core/decide.js'
import type { Event } from '#src/executions/core/events.js'
import { fromRow, toRow } from '#src/executions/log-row.js'
import { packagePath } from '#src/kernel/package.js'
import { writeFiles } from '../support/service.js'
import { type Decide, simulate } from './simulate.js'

const seeds = process.env.SEED ? [Number(process.env.SEED)] : [...Array(Number(process.env.SEEDS ?? 800)).keys()]

t.test('random executions keep every invariant, and between them reach every type of event', async (t) => {
  const reached = new Set<string>()
  for (const seed of seeds) for (const { type } of simulate(seed, decide)) reached.add(type)
  const declared =
    readFileSync(packagePath('src/executions/core/events.ts'), 'utf8').match(/(?<=^ {2}')\w+\.\w+(?=':)/gm) ?? []
  t.ok(declared.length > 25, 'the types of event were found')
  if (!process.env.SEED) t.strictSame([...reached].sort(), [...declared].sort())
})

t.test('every event is read from a row of the log as it was written', async (t) => {
  for (const seed of seeds.slice(0, 200)) {
    const events = JSON.parse(JSON.stringify(simulate(seed, decide))) as Event[]
    assert.deepStrictEqual(fromRow(toRow(events)), events, `seed ${seed}`)
  }
  t.equal(
    toRow([
      { type: 'step.opened', path: '/a', at: 5, prepared: undefined },
      { type: 'work.finished', path: '/a', at: 5, bytes: 0 },
      { type: 'execution.cancelled', path: '', at: 6 },
    ]),
    '[5,"/a","step.opened","work.finished",{"bytes":0},6,"","execution.cancelled"]',
  )
})

/** The built core, with one piece of one file replaced. */
async function sabotaged(file: string, rule: string, mistake: string): Promise<Decide> {
  const folder = writeFiles({ 'package.json': { type: 'module' } })
  cpSync(packagePath('dist'), join(folder, 'dist'), { recursive: true, filter: (path) => !path.endsWith('.d.ts') })
  symlinkSync(packagePath('node_modules'), join(folder, 'node_modules'), 'junction')
  const path = join(folder, 'dist/executions/core', file)
  const source = readFileSync(path, 'utf8')
  if (!source.includes(rule)) throw new Error(`${file} no longer holds: ${rule}`)
  writeFileSync(path, source.replace(rule, mistake))
  return ((await import(pathToFileURL(join(folder, 'dist/executions/core/decide.js')).href)) as { decide: Decide })
    .decide
}

const MISTAKES: [name: string, file: string, rule: string, mistake: string, finding: RegExp][] = [
  [
    'a step that waits for one dependency too few',
    'ordering.js',
    '< place.blockers',
    '< Math.min(place.blockers, 1)',
    /before its dependencies|built on/,
  ],
  ['a budget that forgets the calls in flight', 'budget.js', 'addUsage(usage, reserved)', 'usage', /overspent/],
  ['a late answer that is taken', 'outcomes.js', 'run?.turn !== turn', '!run', /late answer/],
  ['a pause that lets a retry through', 'retries.js', 'if (state.pause)', 'if (false)', /during a pause/],
]

for (const [name, file, rule, mistake, finding] of MISTAKES) {
  t.test(`the simulation catches ${name}`, async (t) => {
    const broken = await sabotaged(file, rule, mistake)
    t.throws(() => [...Array(1500).keys()].forEach((seed) => simulate(seed, broken)), finding)
  })
}
