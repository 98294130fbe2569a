// An execution's trace, as a view of its log.
import type { Usage } from '../../kernel/shapes.js'
import { type Span, spanKeyOf } from '../../kernel/span.js'
import { isInternal } from '../../workflows/program.js'
import { flowOf, nodeOf, placeOf, ROOT, type Run, scopeAt, type State } from '../core/state.js'
import type { Event, Path } from '../core/stored.js'
import { describeCall } from './call-spans.js'

type OpenSpan = Omit<Span, 'rootId' | 'endedAt'>
const LEVELS = ['call', 'attempt', 'step'] as const
type Level = (typeof LEVELS)[number]

/** What is open at one path. */
interface Trail extends Partial<Record<Level | 'execution', OpenSpan>> {
  checkedAt?: number
  /** Of a model's tool call. */
  tool?: string
}

export class SpanView {
  readonly #trails = new Map<Path, Trail>()

  /** Gives the spans that `event` ends. `state` has just had it applied. */
  see(state: State, event: Event): Span[] {
    return [...this.#follow(state, event)]
  }

  *#follow(state: State, event: Event): Generator<Span> {
    const trail = this.#trails.get(event.path) ?? {}
    this.#trails.set(event.path, trail)
    const rootId = scopeAt(state, ROOT).executionId
    const { traceparent } = state.setup
    const open = (level: string, parent: OpenSpan | undefined, name: string, attributes: Span['attributes']) => {
      const key = spanKeyOf(level, state.counts.events)
      return { key, parentKey: parent?.key, traceparent, name, startedAt: event.at, attributes }
    }
    const failure = 'failure' in event ? event.failure.kind : undefined
    const close = (span: OpenSpan): Span => ({ ...span, rootId, endedAt: event.at, failure })
    function* closeUpTo(top: Level): Generator<Span> {
      for (const level of LEVELS.slice(0, LEVELS.indexOf(top) + 1)) {
        if (trail[level]) yield close(trail[level])
        trail[level] = undefined
      }
    }

    const run = state.runs[event.path]
    const scope = state.scopes[event.path]
    if (event.type.startsWith('execution.') && scope) {
      const { id, revision } = flowOf(state, scope)
      const about = {
        'stepgate.execution.id': scope.executionId,
        'stepgate.workflow.id': id,
        'stepgate.workflow.revision': revision,
      }
      if (event.type === 'execution.started')
        trail.execution = open('execution', trail.attempt ?? trail.step, `execution ${id}`, about)
      else if (scope.end && trail.execution)
        yield close({ ...trail.execution, attributes: { ...about, 'stepgate.status': scope.end.status } })
      return
    }
    if (!run) return
    const node = nodeOf(state, run)
    const { stepId } = placeOf(state, run)
    const about = { 'stepgate.step.id': stepId, 'stepgate.step.type': node.type, 'stepgate.step.index': run.index }
    const beginAttempt = (): OpenSpan =>
      open('attempt', trail.step, `attempt ${stepId}`, { ...about, 'stepgate.attempt': run.attempts })

    switch (event.type) {
      case 'step.opened':
        trail.tool = event.tool
        return
      case 'step.started':
        if (run.part === 'guardedCall') trail.step = open('step', this.#around(run), `guard ${trail.tool}`, about)
        if (isInternal(node)) return
        trail.step = open('step', this.#around(run), `${run.part === 'undo' ? 'undo' : 'step'} ${stepId}`, about)
        trail.attempt = beginAttempt()
        return
      case 'attempt.started':
        yield* closeUpTo('attempt')
        if (!isInternal(node)) trail.attempt = beginAttempt()
        return
      case 'work.ordered': {
        if (event.work.kind === 'check') trail.checkedAt = event.at
        const call = describeCall(state, run, event.work, trail.tool)
        if (!call) return
        const parent = trail.attempt ?? trail.step ?? this.#around(run)
        trail.call = { ...open('call', parent, call.name, { ...about, ...call.attributes }), isOutbound: true }
        return
      }
      case 'work.finished': {
        if (!trail.call) return
        const attributes = { ...trail.call.attributes, ...describeUsage(event.usage) }
        yield { ...close(trail.call), attributes, failure: event.callFailure?.kind }
        trail.call = undefined
        return
      }
      case 'work.interrupted':
        for (const span of closeUpTo('call')) yield { ...span, failure: 'crashed' }
        return
      case 'gate.evaluated': {
        const { gateId, passed, overallScore } = event.verdict
        const verdict = {
          'stepgate.gate.id': gateId,
          'stepgate.gate.passed': passed,
          'stepgate.gate.score': overallScore,
        }
        const span = open('gate', trail.attempt ?? trail.step, `gate ${gateId}`, verdict)
        return yield close({ ...span, startedAt: trail.checkedAt ?? event.at })
      }
      case 'step.retrying':
        return yield* closeUpTo('attempt')
      case 'step.completed':
      case 'step.failed':
      case 'step.cancelled':
      case 'step.reset':
        yield* closeUpTo('step')
        if (!trail.execution) this.#trails.delete(event.path)
        return
      default:
    }
  }

  /** The span that a run is part of: its execution's for a step, and its step's for an item, a judge or a tool call. */
  #around({ parent, part }: Run): OpenSpan | undefined {
    // The step of an undo has ended, and so may its execution have.
    if (part === 'undo') return this.#trails.get(ROOT)?.execution
    const trail = this.#trails.get(parent)
    return part ? (trail?.attempt ?? trail?.step) : trail?.execution
  }
}

function describeUsage(usage: Usage | undefined): Span['attributes'] {
  return {
    'gen_ai.usage.input_tokens': usage?.inputTokens,
    'gen_ai.usage.cache_read.input_tokens': usage?.cachedTokens,
    'gen_ai.usage.output_tokens': usage?.outputTokens,
  }
}
