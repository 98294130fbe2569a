// Works out which results each gate step can have replaced, and makes every other reader of them wait for it.
import { own } from '../kernel/json.js'
import { quote, quoteAll } from '../kernel/wording.js'
import { at, hasBit, invert, reachable, sortTopologically } from './graph.js'
import type { Linker } from './linker.js'
import { noSuchStep, type PlannedStep } from './plan.js'
import type { NodeOf, Place } from './program.js'
import { traitsOf, withInnerSteps } from './step-schemas.js'

interface GateStep {
  position: number
  node: NodeOf<'gate'>
  path: string
  named?: string[]
}

class RepairPlanner {
  readonly #linker: Linker
  readonly #planned: PlannedStep[]
  readonly #places: Place[]
  readonly #canBeSkipped: boolean[] = []
  readonly #gateSteps = new Map<number, GateStep>()
  /** The gate step that repairs each prompt step. */
  readonly #repairers = new Map<number, GateStep>()

  constructor(linker: Linker, planned: PlannedStep[]) {
    this.#linker = linker
    this.#planned = planned
    this.#places = linker.flow.places
    for (const [position, { step, path }] of planned.entries()) {
      const { dependencies, join, node: index } = at(this.#places, position)
      const skips = dependencies.map((each) => at(this.#canBeSkipped, each))
      const byJoin =
        join === 'all' ? skips.includes(true) : join === 'any' && skips.length > 0 && !skips.includes(false)
      this.#canBeSkipped.push(step.when !== undefined || byJoin)
      const node = at(linker.linkage.nodes, index)
      if (node.type === 'gate' && step.type === 'gate')
        this.#gateSteps.set(position, { position, node, path, named: step.config.repair })
    }
  }

  /** For each place, the gate steps that it waits for. */
  plan(): number[][] {
    const waits = this.#places.map((): number[] => [])
    for (const gate of this.#gateSteps.values()) this.#claimRepairs(gate)
    for (const gate of this.#gateSteps.values()) {
      this.#claimRepairsPastSkips(gate)
      this.#claimCorrections(gate)
      for (const position of this.#waitersOf(gate)) at(waits, position).push(gate.position)
    }
    return waits
  }

  #idOf(position: number): string {
    return at(this.#places, position).stepId
  }

  #isAncestor(position: number, of: number): boolean {
    return hasBit(at(this.#places, of).ancestors, position)
  }

  #isPrompt = (position: number): boolean => at(this.#planned, position).step.type === 'prompt'

  #isTransparent = (position: number): boolean => traitsOf(at(this.#planned, position).step).isTransparent

  /** What `previous` is made of; with `pastSkips`, also what it is made of when steps are skipped. */
  #sourcesOf(gate: GateStep, pastSkips: boolean): number[] {
    const seenThrough = reachable([gate.position], (position) => {
      const { dependencies } = at(this.#places, position)
      if (pastSkips && dependencies.every((each) => this.#canBeSkipped[each])) return dependencies
      return dependencies.filter(this.#isTransparent)
    })
    const sources = new Set([...seenThrough].flatMap((position) => at(this.#places, position).dependencies))
    return [...sources].filter((position) => !this.#isTransparent(position))
  }

  /** `seeds` and the steps between them and the gate. A gate step among those can in turn replace its own. */
  #rerunsFrom(seeds: number[], gate: GateStep): Set<number> {
    return reachable(seeds, (position) => [
      ...at(this.#places, position).dependents.filter((each) => this.#isAncestor(each, gate.position)),
      ...(this.#gateSteps.get(position)?.node.reach.repairs ?? []),
    ])
  }

  #effectsAmong(positions: Set<number>): number[] {
    return [...positions].filter((position) =>
      withInnerSteps(at(this.#planned, position).step).some((step) => traitsOf(step).hasEffects),
    )
  }

  #namedRepairs({ named = [], path, position: gatePosition }: GateStep): number[] {
    const { positions, plan } = this.#linker.flow
    return [...new Set(named)].flatMap((id) => {
      const position = own(positions, id)
      if (position !== undefined && this.#isPrompt(position) && this.#isAncestor(position, gatePosition))
        return position
      const message =
        position === undefined
          ? noSuchStep(id, plan.topologicalOrder)
          : `Only a prompt step that the gate step depends on can be repaired, and ${quote(id)} is not one.`
      this.#linker.refuse(`${path}/config/repair/${named.indexOf(id)}`, message)
      return []
    })
  }

  #claimRepairs(gate: GateStep): void {
    const named = this.#namedRepairs(gate)
    if (!repairs(gate)) return
    const { reach } = gate.node
    reach.isNamed = gate.named !== undefined
    reach.repairs = reach.isNamed ? named : this.#sourcesOf(gate, false).filter(this.#isPrompt)
    const id = quote(this.#idOf(gate.position))
    for (const position of reach.repairs) {
      const rival = this.#repairers.get(position)
      this.#repairers.set(position, gate)
      if (!rival) continue
      const both = [rival, gate].map(({ node }) => at(node.gates, 0).gate.id).join(', ')
      const cure = `Put \`gates: [${both}]\` on that step instead, so that each new answer is judged by both.`
      this.#linker.refuse(
        gate.path,
        `The gate steps ${quote(this.#idOf(rival.position))} and ${id} would both repair ${quote(this.#idOf(position))}. ${cure}`,
      )
    }
    const effects = this.#effectsAmong(this.#rerunsFrom(reach.repairs, gate)).map((position) => this.#idOf(position))
    if (effects.length === 0) return
    this.#linker.refuse(
      gate.path,
      `A repair by ${id} would run ${quoteAll(effects)} again, with its effect on the outside. Put the gate step before that.`,
    )
  }

  /** A step that is judged only when those after it are skipped is repaired where that is safe, and is never a reason to refuse. */
  #claimRepairsPastSkips(gate: GateStep): void {
    if (!repairs(gate) || gate.node.reach.isNamed) return
    for (const position of this.#sourcesOf(gate, true).filter(this.#isPrompt)) {
      if (this.#repairers.has(position) || this.#effectsAmong(this.#rerunsFrom([position], gate)).length > 0) continue
      this.#repairers.set(position, gate)
      gate.node.reach.repairs.push(position)
    }
  }

  #claimCorrections(gate: GateStep): void {
    const { reach } = gate.node
    if (!escalates(gate)) reach.corrects = []
    else if (reach.readsPrevious) {
      const certain = this.#sourcesOf(gate, false).filter((position) => !this.#canBeSkipped[position])
      reach.corrects = certain.length > 1 ? [] : this.#sourcesOf(gate, true)
    }
  }

  #waitersOf(gate: GateStep): Set<number> {
    const reruns = this.#rerunsFrom(gate.node.reach.repairs, gate)
    const corrected = [gate.position, ...reruns].flatMap(
      (position) => this.#gateSteps.get(position)?.node.reach.corrects ?? [],
    )
    const dependentsOf = (position: number): number[] => at(this.#places, position).dependents
    const touched = reachable([...reruns, ...corrected], (position) =>
      dependentsOf(position).filter((each) => this.#isAncestor(each, gate.position)),
    )
    const isInLine = (position: number): boolean =>
      position === gate.position || touched.has(position) || this.#isAncestor(gate.position, position)
    return new Set([...touched].flatMap(dependentsOf).filter((position) => !isInLine(position)))
  }
}

function repairs({ node }: GateStep): boolean {
  const gate = node.gates[0]?.gate.definition
  return gate?.failureAction === 'retry' && gate.retryPolicy?.maxRetries !== 0
}

function escalates({ node }: GateStep): boolean {
  const gate = node.gates[0]?.gate.definition
  return gate?.failureAction === 'escalate' || (gate?.failureAction === 'retry' && gate.onExhausted === 'escalate')
}

/** Fills in each gate step's `reach`, and each place's `blockers` and `unblocks`. */
export function planRepairs(linker: Linker, planned: PlannedStep[]): void {
  const { places } = linker.flow
  const problemsBefore = linker.linkage.problems.length
  const waits = new RepairPlanner(linker, planned).plan()
  const needs = places.map(({ dependencies }, position) => [...dependencies, ...at(waits, position)])
  for (const [position, unblocks] of invert(needs).entries())
    Object.assign(at(places, position), { unblocks, blockers: at(needs, position).length })

  const sorted = sortTopologically(needs)
  if (!('cycle' in sorted) || linker.linkage.problems.length > problemsBefore) return
  const gates = sorted.cycle.map((position) => at(planned, position)).filter(({ step }) => step.type === 'gate')
  const ids = quoteAll(gates.map(({ step }) => step.id))
  const cure = 'Make one depend on the other, or put both gates on the step that they judge, as `gates: [a, b]`.'
  linker.refuse(
    at(gates, 0).path,
    `The gate steps ${ids} would wait for each other, since each may replace a result that the other reads. ${cure}`,
  )
}
