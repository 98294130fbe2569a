// Drives the pure core through one random execution, and then perhaps through a fork of it.
import assert from 'node:assert/strict'
import type { decide } from '#src/executions/core/decide.js'
import { evolve } from '#src/executions/core/evolve.js'
import { planFork, unsettledUndoOf, withIdentities } from '#src/executions/core/fork.js'
import type { Occurrence, RenderNow } from '#src/executions/core/inputs.js'
import { type Command, pending } from '#src/executions/core/pending.js'
import { initialState, nodeOf, ROOT, runAt, scopeAt, type State } from '#src/executions/core/state.js'
import type { Event, Setup } from '#src/executions/core/stored.js'
import { whyUneditableIn } from '#src/executions/given-results.js'
import { withForkMemory } from '#src/executions/fork-memory.js'
import { AttemptIndex } from '#src/executions/reading/attempts.js'
import { HOLDS } from '#src/kernel/holds.js'
import { DEFAULT_LIMITS } from '#src/kernel/limits.js'
import { at } from '#src/workflows/graph.js'
import type { Program } from '#src/workflows/program.js'
import { Dice } from '../support/random.js'
import { GuardLedger, randomChange } from './guards.js'
import { checkCalls, checkEvent, checkState } from './invariants.js'
import { checkTurns, MemoryWatch } from './memory.js'
import { identitiesOf, randomOutcome, SOMETHING } from './outcomes.js'
import { UndoWatch } from './undo-watch.js'
import { randomProgram } from './workflows.js'

export type Decide = typeof decide

const MOST_INPUTS = 5000
const asJson = (value: unknown): unknown =>
  JSON.parse(
    JSON.stringify(value, (_key, each: unknown) => (each instanceof Map || each instanceof Set ? [...each] : each)),
  )

export class Simulation {
  state: State
  readonly log: Event[] = []
  readonly undos = new UndoWatch()
  readonly #attempts = new AttemptIndex()
  readonly #guards = new GuardLedger()
  readonly #memory = new MemoryWatch()
  readonly #dice: Dice
  readonly #decide: Decide
  readonly #answered: Occurrence[] = []
  #now = 1000

  constructor(dice: Dice, decider: Decide, program: Program, setup: Setup) {
    this.#dice = dice
    this.#decide = decider
    this.state = initialState(program, DEFAULT_LIMITS, setup)
  }

  run(executionId: string): void {
    this.#apply({ type: 'start', executionId, inputs: null, bytes: 0 })
    for (let inputs = 0; !scopeAt(this.state, ROOT).end; inputs++) {
      assert.ok(inputs < MOST_INPUTS, 'the execution does not end')
      this.#now += this.#dice.below(5)
      if (this.#dice.chance(0.12)) this.#disturb()
      else this.#help()
    }
    for (const late of [
      ...this.#answered,
      { type: 'cancel' as const },
      { type: 'resume' as const },
      { type: 'tick' as const },
    ])
      this.#apply(late)
    checkCalls(this.state, this.#attempts)
    this.undos.check(this.state)
    this.#restart()
  }

  #apply(occurrence: Occurrence): number {
    const before = this.log.length
    this.#guards.hear(occurrence)
    const dice = this.#dice
    const renderNow: RenderNow = () => (dice.chance(0.5) ? { value: SOMETHING, bytes: dice.below(2) } : undefined)
    for (const event of this.#decide(this.state, { ...occurrence, now: this.#now, random: dice.next(), renderNow })) {
      checkEvent(this.state, event)
      this.#guards.check(this.state, event)
      evolve(this.state, event)
      this.#attempts.see(this.state, event)
      this.undos.see(this.state, event)
      this.#memory.see(this.state, event)
      assert.ok(this.log.push(event) - before < MOST_INPUTS, 'an input leads to events without end')
    }
    checkState(this.state)
    return this.log.length - before
  }

  /** Does one of the things that the execution is waiting for. */
  #help(): void {
    const dice = this.#dice
    const { commands, wakeAt } = pending(this.state)
    const listened = Object.entries(this.state.listeners).filter(([, paths]) => paths.length > 0)
    const choices = [
      ...commands.map((command) => () => this.#finish(command)),
      ...[...this.state.tasks.keys()].map((taskId) => () => this.#answer(taskId)),
      ...listened.map(
        ([name]) =>
          () =>
            this.#apply({ type: 'signal', name: name.slice(1), value: SOMETHING, bytes: 1 }),
      ),
    ]
    if (this.state.isQueued) choices.push(() => this.#apply({ type: 'admit' }))
    if (this.state.pause) {
      const { maxTokens = 0, maxCost = 0 } = scopeAt(this.state, ROOT).budget ?? {}
      const budget =
        this.state.pause.reason === 'budget'
          ? { maxTokens: maxTokens + 50, ...(maxCost && { maxCost: maxCost + 0.1 }) }
          : undefined
      choices.push(() => this.#apply({ type: 'resume', budget }))
    }
    if (wakeAt !== undefined && (choices.length === 0 || dice.chance(0.1))) {
      this.#now = Math.max(this.#now, wakeAt)
      assert.ok(this.#apply({ type: 'tick' }) > 0, 'a timer that is due does nothing')
      return
    }
    assert.ok(choices.length > 0, 'the execution is stuck')
    dice.pick(choices)()
  }

  #disturb(): void {
    const dice = this.#dice
    const roll = dice.next()
    if (roll < 0.01) this.#abort()
    else if (roll < 0.05) this.#apply({ type: 'cancel' })
    else if (roll < 0.25) this.#apply({ type: 'pause' })
    else if (roll < 0.35) this.#signalAnyone()
    else if (roll < 0.65) this.#restart()
    else if (this.#answered.length > 0)
      assert.equal(this.#apply(dice.pick(this.#answered)), 0, 'a late answer changed something')
  }

  #abort(): void {
    this.undos.aborted()
    this.#apply({ type: 'cancel', undo: false })
    assert.ok(scopeAt(this.state, ROOT).end, 'it goes on after a cancel without undos')
  }

  #signalAnyone(): void {
    const { path } = this.#dice.pick(Object.values(this.state.scopes).filter(({ end }) => !end))
    const idempotency = { key: `key-${this.log.length}`, request: 'body' }
    const signal: Occurrence = {
      type: 'signal',
      name: 'ping',
      value: SOMETHING,
      to: path || undefined,
      bytes: 1,
      idempotency,
    }
    this.#apply(signal)
    this.#answered.push(signal)
  }

  #restart(): void {
    const { program, limits, setup } = this.state
    const rebuilt = initialState(program, limits, asJson(setup) as Setup)
    for (const event of asJson(this.log) as Event[]) evolve(rebuilt, event)
    assert.deepEqual(
      asJson({ ...rebuilt, program: null }),
      asJson({ ...this.state, program: null }),
      'the log replays to another state',
    )
    const lost = pending(this.state).commands
    for (const { kind, path } of lost)
      if (kind === 'request' && !runAt(rebuilt, path).heldFor) this.undos.callMayHaveArrived(rebuilt, path)
    this.state = rebuilt
    this.#apply({ type: 'recover' })
    for (const { path, epoch } of lost)
      this.#answered.push({ type: 'outcome', path, epoch, outcome: { kind: 'answered', result: SOMETHING }, bytes: 1 })
  }

  #answer(taskId: string): void {
    const dice = this.#dice
    const run = runAt(this.state, this.state.tasks.get(taskId) ?? '')
    const { work } = run
    const isPrompt = work?.kind === 'task' && work.task.kind === 'prompt'
    const decision = isPrompt ? undefined : dice.chance(0.9) ? 'approve' : 'reject'
    const answer: Occurrence = {
      type: 'answer',
      taskId,
      bytes: 1,
      answer: {
        by: 'someone',
        decision,
        rest: dice.chance(0.2),
        result: isPrompt || dice.chance(0.6) ? SOMETHING : undefined,
        change: randomChange(dice, nodeOf(this.state, run)),
      },
    }
    this.#apply(answer)
    this.#answered.push(answer)
  }

  #finish(command: Command): void {
    const { path, epoch, standing } = command
    const isHeld = this.state.runs[path]?.heldFor !== undefined
    if (standing && (isHeld || this.#dice.chance(0.2))) {
      const reason = isHeld && this.#dice.chance(0.7) ? undefined : this.#dice.pick([...HOLDS])
      this.#apply({ type: 'queue', path, epoch, reason })
      return
    }
    const reserved = command.kind === 'ask' ? command.reserved : undefined
    const occurrence: Occurrence = {
      type: 'outcome',
      path,
      epoch,
      outcome: randomOutcome(this.#dice, this.state.program, command),
      bytes: 1,
      usage: reserved && this.#dice.pick([reserved, undefined]),
    }
    const { retriesUsed } = runAt(this.state, path)
    const wasRefused = occurrence.outcome.kind === 'failed' && occurrence.outcome.hadNoEffect
    if (command.kind === 'request' && !wasRefused) this.undos.callMayHaveArrived(this.state, path)
    this.#apply(occurrence)
    this.#answered.push(occurrence, { type: 'queue', path, epoch, reason: 'queue' })
    if (occurrence.outcome.kind !== 'failed' || occurrence.outcome.cost !== 'free') return
    assert.equal(runAt(this.state, path).retriesUsed, retriesUsed, 'a call that was put off used up a retry')
  }
}

/** The path of a step of the root or of a child, unless the one that is picked takes no result. */
function editableIn(program: Program, dice: Dice, flow = 0): string | undefined {
  const { path, node: index } = dice.pick(at(program.flows, flow).places.slice(0, -1))
  const node = at(program.nodes, index)
  const inner = node.type === 'workflow' && dice.chance(0.6) && editableIn(program, dice, node.child)
  if (inner) return path + inner
  return whyUneditableIn(program)(index) ? undefined : path
}

/** Gives every event that it saw. Throws, naming the seed, when an invariant breaks. */
export function simulate(seed: number, decider: Decide): Event[] {
  const dice = new Dice(seed)
  const program = randomProgram(dice)
  const { budget, places } = at(program.flows, 0)
  const blueprint = {
    workflow: { id: 'flow-0', revision: 1 },
    pins: {},
    model: 'caller',
    judgeModel: 'caller',
    isGated: true,
  }
  const setup: Setup = {
    ...blueprint,
    labels: {},
    budget,
    stepConfirmation: dice.chance(0.1),
    queue: dice.chance(0.1) ? { lane: 'lane', limit: 1 } : undefined,
    timeoutMs: dice.chance(0.1) ? 150 : undefined,
    skipsCache: dice.chance(0.1),
    isIsolated: dice.chance(0.05),
  }
  const events: Event[] = []
  const turnIds = new Set<string>()
  try {
    for (let fork: Setup['fork']; ;) {
      const simulation = new Simulation(dice, decider, program, { ...setup, fork })
      simulation.run(`exec-${events.length + 1}`)
      checkTurns(simulation.state, turnIds)
      events.push(...simulation.log)
      if (dice.chance(0.5)) return events
      const loops = Object.values(simulation.state.runs).filter(
        (run) => nodeOf(simulation.state, run).type === 'for_each',
      )
      const identities = new Map(
        loops.map(({ path, loop }) => [path, loop?.identities ?? identitiesOf(loop?.count ?? 0)]),
      )
      const edited = dice.chance(0.4) ? editableIn(program, dice) : undefined
      const from = dice.chance(0.6) ? dice.below(places.length - 1) : undefined
      if (unsettledUndoOf(simulation.state, { from })) return events
      fork = planFork(simulation.state, {
        edits: edited ? { [edited]: { by: 'someone', result: { value: 'edited' } } } : undefined,
        from,
        latest: dice.chance(0.2) ? program : undefined,
        identities,
      })
      const source = withIdentities(simulation.state, identities)
      fork = withForkMemory(fork, source)
      simulation.undos.checkFork(source, fork)
    }
  } catch (error) {
    throw new Error(`With SEED=${seed}: ${(error as Error).message}`, { cause: error })
  }
}
