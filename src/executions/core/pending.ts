import type { Runtime, Usage } from '../../kernel/shapes.js'
import { type Bindings, bindingsOf, type Conversation, conversationOf } from './bindings.js'
import type { Errand, Path } from './events.js'
import { callOwnerOf } from './fork.js'
import { judgesOf } from './gating.js'
import { modelOf } from './models.js'
import type { Ref } from './refs.js'
import { isErrand, nodeOf, resultOf, type Run, type State } from './state.js'
import { wakeTimeOf } from './timers.js'
import { timeLeftFor } from './tool-rounds.js'

type Details =
  /** With a `result`, the condition is the step's `until`. */
  | { kind: 'test'; bindings: Bindings; result?: Ref }
  /** `given` is what the core has already put together: the default final result. */
  | { kind: 'prepare'; bindings: Bindings; given?: Ref }
  | { kind: 'measure'; conversation: Conversation }
  | { kind: 'ask'; conversation: Conversation; model: string; timeoutMs: number; reserved?: Usage }
  /** `callId` is the same for every attempt of one call, and differs between any two calls. The other side keeps its digest. */
  | { kind: 'request'; request: Ref; callId: string; timeoutMs: number }
  | { kind: 'check'; bindings: Bindings; result: Ref }
  | { kind: 'conclude'; draft: Ref; verdicts: Ref[] }

/** An errand with all that it needs from the state, so that it can be run anywhere. */
export type Command<Kind extends Details['kind'] = Details['kind']> = Extract<Details, { kind: Kind }> & {
  path: Path
  turn: number
  node: number
  runtime?: Runtime
}

/** These may be made only once the event that orders them is on disk. */
export function reachesOutside({ kind }: Command): boolean {
  // Measuring a conversation lists its tools, which may start their server.
  return kind === 'ask' || kind === 'request' || kind === 'measure'
}

function detailsOf(state: State, run: Run, errand: Errand): Details {
  const { kind } = errand
  switch (kind) {
    case 'test': {
      if (errand.condition === 'when') return { kind, bindings: bindingsOf(state, run) }
      const round = (run.loop?.opened ?? 0) - 1
      return { kind, bindings: bindingsOf(state, run, round), result: resultOf(state.runs[`${run.path}/${round}`]) }
    }
    case 'prepare':
      return { kind, bindings: bindingsOf(state, run), given: run.prepared }
    case 'measure':
      return { kind, conversation: conversationOf(state, run) }
    case 'ask': {
      const { call, reserved } = errand
      const timeoutMs = nodeOf(state, run).timeoutMs - call.spentMs
      return { kind, conversation: conversationOf(state, run), model: modelOf(state, run, call), timeoutMs, reserved }
    }
    case 'request': {
      const node = nodeOf(state, run)
      const timeoutMs = node.type === 'tool_call' ? timeLeftFor(state, run) : node.timeoutMs
      return { kind, request: run.prepared ?? null, callId: callOwnerOf(state, run) + run.path, timeoutMs }
    }
    case 'check':
      return { kind, bindings: bindingsOf(state, run), result: run.result }
    case 'conclude':
      return { kind, draft: errand.draft, verdicts: judgesOf(state, run).map(resultOf) }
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
    if (!run || !isErrand(run.work)) continue
    commands.push(
      Object.assign(detailsOf(state, run, run.work), {
        path,
        turn: run.turn,
        node: run.node,
        runtime: state.setup.runtime,
      }),
    )
  }
  return { commands, wakeAt: wakeTimeOf(state) }
}
