// Turns what an execution's calls, people and signals gave it into the mocks that would give it again.
import type { FaultKind } from '../../kernel/faults.js'
import type { JsonObject } from '../../kernel/json.js'
import type { Message } from '../../kernel/shapes.js'
import type { Mock } from '../../suites/schema.js'
import { at } from '../../workflows/graph.js'
import { isLoop } from '../../workflows/program.js'
import { keyOfTask } from '../core/mocking.js'
import { isPlaced, lineageOf, nodeOf, placeOf, type Run, type State } from '../core/state.js'
import type { Dispatchable, Event, Path, Ref } from '../core/stored.js'
import type { ReadValues } from '../values.js'

const MOCKED_TYPES = ['http', 'tool', 'signal', 'approval', 'workflow']
const REFUSALS: Partial<Record<FaultKind, string>> = { rejected: 'reject', expired: 'expired' }

/** One use of a mock. */
interface Use {
  key: string
  /** The indexes of the loop items that it is in. A suite runs items in order, and production need not have. */
  items: number[]
  result?: Ref
  error?: FaultKind
  response?: Ref
  /** Set for a model's tool call, whose key and result are inside its values. */
  call?: Ref
  /** Set for a task. `result` is then the reviewer's correction. */
  ruling?: JsonObject
  /** Set for a loop that a fork copied. Its `result` has one for each item. */
  isList?: boolean
}

function inItemOrder({ items: a }: Use, { items: b }: Use): number {
  const depth = a.findIndex((index, level) => index !== (b[level] ?? index))
  return depth === -1 ? 0 : at(a, depth) - at(b, depth)
}

function mockFrom(uses: { result: unknown; error?: FaultKind; response?: Mock['response'] }[]): Mock {
  const { error, result } = at(uses, 0)
  const response = uses.find((each) => each.response)?.response
  if (uses.every((each) => each.error === error)) {
    if (error) return { error }
    return uses.length === 1 ? { result, response } : { results: uses.map((each) => each.result), response }
  }
  return { results: uses.map((each) => each.result), errors: uses.map((each) => each.error ?? null), response }
}

/** A cookie is a credential, and a suite is read more widely and kept for longer than an execution. */
function withoutCookies({ status, headers = {} }: NonNullable<Mock['response']>): Mock['response'] {
  return { status, headers: Object.fromEntries(Object.entries(headers).filter(([name]) => name !== 'set-cookie')) }
}

/** Follows a log from its start. */
export class Recording {
  readonly #executionId: string
  readonly #uses: Use[] = []
  /** The runs that have asked the world for something, and have no answer yet. */
  readonly #asking = new Set<Path>()
  /** The recorded execution's path, once it has started. */
  path?: Path

  constructor(executionId: string) {
    this.#executionId = executionId
  }

  /** `state` has just had `event` applied. */
  readonly see = (state: State, event: Event): void => {
    if (event.type === 'execution.started' && event.executionId === this.#executionId) this.path = event.path
    const run = state.runs[event.path]
    if (!run || this.path === undefined || !run.path.startsWith(`${this.path}/`)) return
    if (run.closing !== 'undo' && run.part !== 'check' && run.part !== 'judge') this.#note(state, run, event)
  }

  async mocks(read: ReadValues): Promise<Record<string, Mock>> {
    const uses = this.#uses.toSorted(inItemOrder)
    const refs = uses.map(({ result = null, response = null, call = null }) => ({ list: [result, response, call] }))
    const values = (await read(refs)) as [unknown, Mock['response'] | null, Dispatchable | null][]
    const loaded = values.flatMap(([value, response, call], index) => {
      const { key, error, ruling, isList } = at(uses, index)
      if (call) {
        const reply = value as Message | null
        const failed = error ?? (reply?.isError ? 'tool_error' : undefined)
        return 'tool' in call ? { key: `${call.server}/${call.tool}`, result: reply?.content, error: failed } : []
      }
      if (isList && Array.isArray(value)) return value.map((result: unknown) => ({ key, result }))
      const result = ruling ? { ...ruling, result: value ?? undefined } : value
      return { key, result, error, response: response ? withoutCookies(response) : undefined }
    })
    const byKey = new Map<string, typeof loaded>()
    for (const use of loaded) if (!byKey.get(use.key)?.push(use)) byKey.set(use.key, [use])
    return Object.fromEntries([...byKey].map(([key, each]) => [key, mockFrom(each)]))
  }

  #note(state: State, run: Run, event: Event): void {
    const node = nodeOf(state, run)
    switch (event.type) {
      case 'work.ordered': {
        const { kind } = event.work
        const isMocked = kind === 'mock' && node.type !== 'prompt'
        if (kind === 'request' || kind === 'signal' || isMocked) this.#asking.add(run.path)
        return
      }
      case 'signal.taken':
        return void this.#asking.add(run.path)
      case 'task.created':
        if (event.task.kind === 'prompt' || (event.task.kind === 'approval' && node.type === 'approval'))
          this.#asking.add(run.path)
        return
      case 'task.completed':
      case 'task.closed':
        return this.#noteRuling(state, run, event)
      case 'step.corrected':
      case 'call.approved': {
        const last = this.#uses.at(-1)
        if (last?.ruling) last.result = event.type === 'step.corrected' ? event.result : event.arguments
        return
      }
      case 'step.copied':
      case 'step.edited': {
        const { type } = isLoop(node) ? at(state.program.nodes, node.body) : node
        if (MOCKED_TYPES.includes(type)) this.#add(state, run, { ...answerOf(run), isList: node.type === 'for_each' })
        return
      }
      case 'step.answered':
      case 'step.completed':
        if (this.#asking.delete(run.path)) this.#add(state, run, answerOf(run))
        return
      case 'step.failed':
        if (this.#asking.delete(run.path)) this.#noteFailure(state, run, event.failure.kind)
        return
      default:
    }
  }

  #noteRuling(state: State, run: Run, event: Event<'task.completed' | 'task.closed'>): void {
    const { task } = event
    if (this.#asking.has(run.path) || task.kind === 'confirmation') return
    if (event.type === 'task.closed' && task.kind !== 'approval') return
    const ruling =
      event.type === 'task.closed'
        ? { decision: 'expired' }
        : { decision: event.decision, comment: event.comment, by: event.by }
    this.#add(state, run, { ruling }, (step) => keyOfTask(step, nodeOf(state, run), task))
  }

  #noteFailure(state: State, run: Run, error: FaultKind): void {
    const decision = REFUSALS[error]
    if (decision && nodeOf(state, run).type === 'approval') return this.#add(state, run, { ruling: { decision } })
    // The step will use up its retries again.
    for (let tries = run.retriesUsed; tries >= 0; tries--) this.#add(state, run, { call: answerOf(run).call, error })
  }

  #add(state: State, run: Run, use: Omit<Use, 'key' | 'items'>, keyOf = (step: string): string => step): void {
    const lineage = lineageOf(state, run).filter(({ path }) => path.startsWith(`${this.path}/`))
    lineage.reverse()
    const steps = lineage.filter(isPlaced).map((step) => placeOf(state, step).stepId)
    const items = lineage.flatMap(({ part, index = 0 }) => (part === 'item' ? index : []))
    this.#uses.push({ ...use, key: keyOf(steps.join('/')), items })
  }
}

function answerOf({ part, prepared, answer, result, response }: Run): Pick<Use, 'result' | 'response' | 'call'> {
  return part === 'toolCall' || part === 'guardedCall'
    ? { call: prepared, result }
    : { result: answer ?? result, response }
}
