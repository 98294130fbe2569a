import type { Standing } from '../../kernel/holds.js'
import type { Runtime, Usage } from '../../kernel/shapes.js'
import { isRelaying } from '../../workflows/program.js'
import { type Bindings, bindingsOf, type Conversation, conversationOf, endingOfChild } from './bindings.js'
import { callOriginOf } from './by-value.js'
import { itemAround } from './cases.js'
import { modelOf } from './models.js'
import { partAt, resultsOfParts } from './parts.js'
import { type Recall, recallOf } from './recalling.js'
import { standingOf } from './standing.js'
import { isCommand, nodeOf, resultOf, type Run, runAt, type State } from './state.js'
import type { CommandWork, Path, Ref } from './stored.js'
import { wakeTimeOf } from './timers.js'
import { isToolCall, timeLeftFor } from './tool-rounds.js'

type Details =
  /** With a `result`, the condition is the step's `until`. */
  | { kind: 'test'; bindings: Bindings; result?: Ref }
  /** `given` is what the core has already put together: the default final result. `isInFork` asks a loop for its items' identities. */
  | {
      kind: 'prepare'
      bindings: Bindings
      given?: Ref
      isInFork: boolean
      recall?: Recall & Pick<Conversation, 'history'>
    }
  /** `bindings` are for the fixed arguments of a step that has guards, and for the request of one that relays. */
  | { kind: 'measure'; conversation: Conversation; bindings?: Bindings }
  | { kind: 'ask'; conversation: Conversation; bindings?: Bindings; model: string; timeoutMs: number; reserved?: Usage }
  /** `callId` is the same for every attempt of one call, and differs between any two calls. The other side keeps its digest. */
  | { kind: 'request'; request: Ref; callId: string; timeoutMs: number }
  /**
   * `item` is the case's place in its variant's loop, `call` what a model has called, and `request` a check's. A `round`
   * has `bindings`, as an `ask` has.
   */
  | (Extract<CommandWork, { kind: 'mock' }> & { item: number; call: Ref; request?: Ref; bindings?: Bindings })
  | { kind: 'check'; bindings: Bindings; result: Ref }
  | { kind: 'conclude'; draft: Ref; verdicts: Ref[]; findings: Ref[] }

/** A `CommandWork` with all that it needs from the state, so that it can be run anywhere. */
export type Command<Kind extends Details['kind'] = Details['kind']> = Extract<Details, { kind: Kind }> & {
  path: Path
  epoch: number
  node: number
  runtime?: Runtime
  /** The trace of the request that started the execution. */
  traceparent?: string
  /** Only a command that reaches outside has one. */
  standing?: Standing
}

/** A command that reaches outside may be sent only once the event that orders it is on disk. */
export function reachesOutside({ kind }: Pick<CommandWork, 'kind'>): boolean {
  // Measuring a conversation lists its tools, which may start their server.
  return kind === 'ask' || kind === 'request' || kind === 'measure'
}

function questionOf(state: State, run: Run): { conversation: Conversation; bindings?: Bindings } {
  const node = nodeOf(state, run)
  const readsVariables = node.guards !== undefined || isRelaying(node)
  return { conversation: conversationOf(state, run), bindings: readsVariables ? bindingsOf(state, run) : undefined }
}

function detailsOf(state: State, run: Run, work: CommandWork): Details {
  const { kind } = work
  switch (kind) {
    case 'test': {
      if (work.condition === 'when') return { kind, bindings: bindingsOf(state, run) }
      const round = (run.loop?.opened ?? 0) - 1
      return { kind, bindings: bindingsOf(state, run, { round }), result: resultOf(partAt(state, run, 'item', round)) }
    }
    case 'prepare': {
      const recall = recallOf(state, run)
      return {
        kind,
        bindings: bindingsOf(state, run),
        given: nodeOf(state, run).type === 'case' ? endingOfChild(state, run) : run.prepared,
        isInFork: (state.setup.fork?.rules ?? 1) > 1,
        recall: recall && { ...recall, history: conversationOf(state, run).history },
      }
    }
    case 'measure':
      return { kind, ...questionOf(state, run) }
    case 'ask': {
      const { call, reserved } = work
      const timeoutMs = nodeOf(state, run).timeoutMs - call.spentMs
      return { kind, ...questionOf(state, run), model: modelOf(state, run, call), timeoutMs, reserved }
    }
    case 'request': {
      const timeoutMs = isToolCall(run) ? timeLeftFor(state, run) : nodeOf(state, run).timeoutMs
      const { owner, path } = callOriginOf(state, run)
      // A check is made anew for each answer of its step.
      const round = run.part === 'check' ? `@${runAt(state, run.parent).attempts} ${JSON.stringify(run.prepared)}` : ''
      return { kind, request: run.prepared ?? null, callId: owner + path + round, timeoutMs }
    }
    case 'mock':
      return {
        ...work,
        item: itemAround(state, run)?.index ?? 0,
        call: (isToolCall(run) && run.prepared) || null,
        request: run.part === 'check' ? run.prepared : undefined,
        bindings: work.round === undefined ? undefined : questionOf(state, run).bindings,
      }
    case 'check':
      return { kind, bindings: bindingsOf(state, run), result: run.result }
    case 'conclude':
      return {
        kind,
        draft: work.draft,
        verdicts: work.verdicts ?? resultsOfParts(state, run, 'judge', nodeOf(state, run).judges.length),
        findings: work.checks?.map((index) => resultOf(partAt(state, run, 'check', index))) ?? [],
      }
  }
}

/**
 * What is still owed: the commands to run, and when to send a `tick`. That is all that recovery needs. After an input,
 * `paths` narrows the commands to the runs that its events touched.
 */
export function pending(
  state: State,
  paths: Iterable<Path> = Object.keys(state.runs),
): { commands: Command[]; wakeAt?: number } {
  const commands: Command[] = []
  for (const path of paths) {
    const run = state.runs[path]
    if (!run || !isCommand(run.work)) continue
    commands.push(
      Object.assign(detailsOf(state, run, run.work), {
        path,
        epoch: run.epoch,
        node: run.node,
        runtime: state.setup.runtime,
        traceparent: state.setup.traceparent,
        standing: reachesOutside(run.work)
          ? standingOf(state, run, run.work.kind === 'ask' ? run.work.call : undefined)
          : undefined,
      }),
    )
  }
  return { commands, wakeAt: wakeTimeOf(state) }
}
