// What a step's templates and conversation refer to, as references. The values are loaded by whoever runs the command.
import { own } from '../../kernel/json.js'
import { at, hasBit, listBits } from '../../workflows/graph.js'
import type { Node } from '../../workflows/program.js'
import { fieldOf } from './guarded-calls.js'
import { undoStatusOf } from './ledger.js'
import { partAt } from './parts.js'
import { sourcesOfPrevious } from './previous.js'
import {
  flowOf,
  isPlaced,
  itemErrorsOf,
  lineageOf,
  nodeOf,
  placeOf,
  resultOf,
  type Run,
  runAt,
  type Scope,
  scopeAt,
  type State,
  stepAt,
} from './state.js'
import type { Ending, Ref, Turn } from './stored.js'

export interface Bindings {
  executionId: string
  inputs: Ref
  /** `steps`, with only the entries that are read. */
  steps: { fields: [string, Ref][] }
  /** Ancestors' outputs and loops' variables, weakest first. An item is given as its list and its index. */
  names: ([string, Ref] | [string, Ref, number])[]
  /** The parts of `previous`, when it is read. */
  previous?: Ref[]
}

export interface Conversation {
  /** The messages of each turn that earlier executions left under the step's `conversation`. */
  earlier?: Ref[]
  /** For each earlier step, its first messages and its result. */
  history: [Ref, Ref][]
  messages: Ref
  turns: Turn[]
}

/** A hook that is given each run that the templates read, and may put another in its place. */
type See = (run: Run) => Run

const asItIs: See = (run) => run

type Facts = Pick<Run, 'status' | 'result' | 'failure' | 'childId' | 'verdicts' | 'response' | 'loop'>

/** What a `finally` step sees of a step whose turn never came. */
const NEVER_RUN: Facts = { status: 'cancelled', result: null, verdicts: [] }

function factsOf(run: Facts, { traits: { facts } }: Node): { fields: [string, Ref][] } {
  const { status, failure, childId = null, verdicts } = run
  const error = failure ? { kind: failure.kind, message: failure.message } : null
  const fields: [string, Ref][] = [
    ['result', resultOf(run)],
    ['status', { value: status }],
    ['error', { value: error }],
  ]
  if (facts.includes('response')) fields.push(['response', run.response ?? null])
  if (facts.includes('errors')) fields.push(['errors', { value: itemErrorsOf(run) }])
  if (facts.includes('executionId')) fields.push(['executionId', { value: childId }])
  if (facts.includes('gateResults') || verdicts.length > 0)
    fields.push(['gateResults', { list: verdicts.map(({ report }) => report) }])
  return { fields }
}

function runsAt(state: State, scope: Scope, positions: number[]): Run[] {
  return positions.map((position) => stepAt(state, scope, position)).filter((run) => run !== undefined)
}

/** The result of the latest ancestor with this `output` that was not skipped, since branches that are joined often share a name. */
function outputOf(state: State, run: Run, name: string, see: See): Ref | undefined {
  const scope = scopeAt(state, run.scope)
  const { ancestors } = placeOf(state, run)
  let hasGiver = false
  for (const position of own(flowOf(state, scope).outputs, name) ?? []) {
    if (!hasBit(ancestors, position)) continue
    const giver = stepAt(state, scope, position)
    if (giver?.status !== 'skipped') return resultOf(giver && see(giver))
    hasGiver = true
  }
  return hasGiver ? null : undefined
}

function loopNames(state: State, loop: Run, index: number, see: See): Bindings['names'] {
  const node = nodeOf(state, loop)
  const position: [string, Ref] = ['index', { value: index }]
  if (node.type === 'for_each') return [[node.as, loop.prepared ?? null, index], position]
  const last = partAt(state, loop, 'item', index - 1)
  return [['last', resultOf(last && see(last))], position]
}

function namesOfLoopsAround(state: State, run: Run, see: See): Bindings['names'] {
  return lineageOf(state, run)
    .filter((item) => item.scope === run.scope && item.part === 'item')
    .reverse()
    .flatMap((item) => loopNames(state, runAt(state, item.parent), item.index ?? 0, see))
}

function outcomeOf({ status, failure, result = null }: Ending): Ref {
  const error = failure ? { kind: failure.kind, message: failure.message, stepId: failure.stepId ?? null } : null
  return { fields: Object.entries({ status: { value: status }, error: { value: error }, result }) }
}

/** What a case's expectations see of its execution, once that has ended. */
export function endingOfChild(state: State, { path }: Run): Ref | undefined {
  const child = state.scopes[path]
  if (!child?.end) return undefined
  const places = flowOf(state, child).places.slice(0, -1)
  const steps = places.map(({ stepId, node }, position): [string, Ref] => {
    const [run, linked] = [stepAt(state, child, position), at(state.program.nodes, node)]
    const { fields } = factsOf(run ?? NEVER_RUN, linked)
    const status = run?.undos && undoStatusOf(run.undos)
    const toolResults = (run?.turns ?? []).flatMap((turn) => (turn.kind === 'tools' ? turn.results : []))
    fields.push(['undo', { value: status ? { status } : null }])
    if (linked.type === 'prompt') fields.push(['toolResults', { list: toolResults }])
    return [stepId, { fields }]
  })
  return { fields: Object.entries({ outcome: outcomeOf(child.end), inputs: child.inputs, steps: { fields: steps } }) }
}

/** `round` adds a `repeat` step's own variables, for its `until`. */
export function bindingsOf(
  state: State,
  run: Run,
  { round, see = asItIs }: { round?: number; see?: See } = {},
): Bindings {
  const scope = scopeAt(state, run.scope)
  const flow = flowOf(state, scope)
  const { reads, position } = nodeOf(state, run)
  const { isFinal, ancestors } = at(flow.places, position)
  const isRead = (name: string): boolean => reads.names === 'all' || reads.names.includes(name)

  const names: Bindings['names'] = []
  for (const name of reads.names === 'all' ? Object.keys(flow.outputs) : reads.names) {
    const output = outputOf(state, run, name, see)
    if (output !== undefined) names.push([name, output])
  }
  if (isFinal && scope.closing) names.push(['outcome', outcomeOf(scope.closing)])
  if (!isPlaced(run)) names.push(...namesOfLoopsAround(state, run, see))
  if (run.part === 'guardedCall') names.push(['arguments', fieldOf(see(run).prepared, 'arguments')])
  if (nodeOf(state, run).type === 'case') names.push(['judged', run.prepared ?? null])
  if (round !== undefined) names.push(...loopNames(state, run, round, see))
  if (run.part === 'undo') names.push(['result', runAt(state, run.parent).debt?.result ?? null])
  const steps: [string, Ref][] = []
  for (const each of reads.steps === 'all' ? listBits(ancestors) : reads.steps) {
    const [step, { stepId, node }] = [stepAt(state, scope, each), at(flow.places, each)]
    const facts = isFinal && (!step || step.status === 'dormant') ? NEVER_RUN : step && see(step)
    if (facts) steps.push([stepId, factsOf(facts, at(state.program.nodes, node))])
  }
  return {
    executionId: scope.executionId,
    inputs: scope.inputs,
    steps: { fields: steps },
    names: names.filter((binding) => isRead(binding[0])),
    previous: isRead('previous')
      ? runsAt(state, scope, sourcesOfPrevious(state, scope, position)).map((step) => resultOf(see(step)))
      : undefined,
  }
}

export function conversationOf(state: State, run: Run): Conversation {
  const node = nodeOf(state, run)
  const ancestors = node.type === 'prompt' && node.history ? listBits(placeOf(state, run).ancestors) : []
  const earlier = runsAt(state, scopeAt(state, run.scope), ancestors).filter(
    (step) => step.status === 'completed' && nodeOf(state, step).type === 'prompt',
  )
  return {
    earlier: run.conversation?.earlier,
    history: earlier.map((step) => [step.prepared ?? null, step.result]),
    messages: run.prepared ?? null,
    turns: run.turns,
  }
}
