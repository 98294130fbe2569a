// SEED=n runs one seed again. SEEDS=n runs more than the default.
import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import t from 'tap'
import { decide } from '#src/executions/core/decide.js'
import type { State } from '#src/executions/core/state.js'
import type { Event } from '#src/executions/core/stored.js'
import { fromRow, toRow } from '#src/executions/log-row.js'
import { packagePath } from '#src/kernel/package.js'
import { NO_USAGE } from '#src/models/usage.js'
import { type Decide, simulate } from './simulate.js'

const seeds = process.env.SEED ? [Number(process.env.SEED)] : [...Array(Number(process.env.SEEDS ?? 800)).keys()]

t.test('random executions keep every invariant, and between them reach every type of event', async (t) => {
  const reached = new Set<string>()
  for (const seed of seeds) for (const { type } of simulate(seed, decide)) reached.add(type)
  const declared =
    readFileSync(packagePath('src/executions/core/stored.ts'), 'utf8').match(/(?<=^ {2}')\w+\.\w+(?=':)/gm) ?? []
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

/** `state` as a broken rule would see it. It follows the real one as that changes. */
const seenWith = (state: State, mistaken: Partial<State>): State =>
  Object.assign(Object.create(state) as State, mistaken)

function eachSeenWith<Entry extends object>(entries: Record<string, Entry>, mistaken: Partial<Entry>): typeof entries {
  return new Proxy(entries, { get: (all, key: string) => all[key] && { ...all[key], ...mistaken } })
}

const MISTAKES: [name: string, broken: Decide, finding: RegExp][] = [
  [
    'a step that waits for one dependency too few',
    (state, input) => {
      const flows = state.program.flows.map((flow) => ({
        ...flow,
        places: flow.places.map((place) => ({ ...place, blockers: Math.min(place.blockers, 1) })),
      }))
      return decide(seenWith(state, { program: { ...state.program, flows } }), input)
    },
    /before its dependencies|built on/,
  ],
  [
    'a budget that forgets the calls in flight',
    (state, input) => decide(seenWith(state, { scopes: eachSeenWith(state.scopes, { reserved: NO_USAGE }) }), input),
    /overspent/,
  ],
  [
    'a late answer that is taken',
    (state, input) =>
      decide(state, input.type === 'outcome' ? { ...input, epoch: state.runs[input.path]?.epoch ?? 0 } : input),
    /late answer|waits for nothing/,
  ],
  [
    'a pause that lets a retry through',
    (state, input) => decide(input.type === 'tick' ? seenWith(state, { pause: undefined }) : state, input),
    /during a pause/,
  ],
  [
    'a crash that is blamed on a call that was never sent',
    (state, input) => {
      const runs = eachSeenWith(state.runs, { heldFor: undefined })
      return decide(input.type === 'recover' ? seenWith(state, { runs }) : state, input)
    },
    /never sent/,
  ],
  [
    'a cancel that forgets the undos',
    (state, input) => decide(state, input.type === 'cancel' ? { ...input, undo: false } : input),
    /never tried|not told of/,
  ],
  [
    'an approved call that is sent again after a crash',
    (state, input) => {
      const runs = eachSeenWith(state.runs, { wasApproved: undefined })
      return decide(input.type === 'recover' ? seenWith(state, { runs }) : state, input)
    },
    /sent twice/,
  ],
  [
    'a tool call that passes over its approval',
    (state, input) => {
      const nodes = state.program.nodes.map((node) => ({ ...node, approval: undefined }))
      return decide(seenWith(state, { program: { ...state.program, nodes } }), input)
    },
    /without its approval/,
  ],
  [
    'a cached answer for a step that must run anew',
    (state, input) => {
      const cache = input.type === 'outcome' && input.outcome.kind === 'prepared' && input.outcome.recalled?.cache
      if (cache) cache.hit ??= { from: 'exec-0', result: null, questions: '', verdicts: [] }
      return decide(state, input)
    },
    /must run anew/,
  ],
]

/** A broken rule may break other invariants first, under other seeds. */
function isFound(finding: RegExp, seed: number, broken: Decide): boolean {
  try {
    simulate(seed, broken)
    return false
  } catch (error) {
    return finding.test(String(error))
  }
}

for (const [name, broken, finding] of MISTAKES) {
  t.test(`the simulation catches ${name}`, async (t) => {
    t.ok([...Array(1500).keys()].some((seed) => isFound(finding, seed, broken)))
  })
}
