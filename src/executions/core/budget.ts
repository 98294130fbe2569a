import type { Usage } from '../../kernel/shapes.js'
import { addUsage, priceTokens } from '../../models/usage.js'
import { at } from '../../workflows/graph.js'
import { type Changes, type Decision, order } from './decision.js'
import { fail } from './failing.js'
import { askingOf, modelOf } from './models.js'
import { ROOT, type Run, runAt, type Scope, scopesAround, type State } from './state.js'
import type { ModelCall } from './stored.js'

const DEFAULT_OUTPUT_CAP = 4096
/** The search of a long queue stops after this many calls that do not fit, if other work will start another search. */
const MISFITS_TO_PASS = 64

export function isBudgeted(state: State, run: Run): boolean {
  if (run.closing === 'undo') return false
  return scopesAround(state, run).some(({ budget }) => (budget?.maxTokens ?? budget?.maxCost) !== undefined)
}

/** The most that a call can use. Its `outputTokens` is sent to the provider as the cap. */
export function needsOf(state: State, run: Run, call: ModelCall, inputTokens: number): Usage {
  const output = askingOf(state, run).maxTokens ?? DEFAULT_OUTPUT_CAP
  return priceTokens(state.program.prices[modelOf(state, run, call)], { input: inputTokens, output })
}

/** Which of a scope's two limits `needs` would pass, in words. */
function shortfallOf({ budget, usage, reserved }: Scope, needs: Usage): string | undefined {
  const { maxTokens = Infinity, maxCost = Infinity } = budget ?? {}
  const taken = addUsage(usage, reserved)
  const [usedTokens, neededTokens] = [taken.inputTokens + taken.outputTokens, needs.inputTokens + needs.outputTokens]
  if (usedTokens + neededTokens > maxTokens)
    return `may take ${neededTokens} tokens, and ${usedTokens} of the budget's ${maxTokens} are used`
  return addUsage(taken, needs).cost > maxCost
    ? `may cost ${needs.cost}, and ${taken.cost} of the budget's ${maxCost} is used`
    : undefined
}

function obstacleOf(state: State, run: Run): { scope: Scope; shortfall: string } | undefined {
  if (run.work?.kind !== 'budget') return undefined
  for (const scope of scopesAround(state, run)) {
    const shortfall = shortfallOf(scope, run.work.needs)
    if (shortfall) return { scope, shortfall }
  }
  return undefined
}

/** Whether nothing is under way that could free some budget or soon queue a smaller call. A service may take minutes. */
function isAtStandstill({ commands, requests }: State): boolean {
  return commands === requests
}

function* admitCalls(state: State): Changes {
  // A call that is let through leaves the queue, so the next to look at is always the one after the misfits.
  let misfits = 0
  while (misfits < state.budgetQueue.length && (misfits < MISFITS_TO_PASS || isAtStandstill(state))) {
    const run = runAt(state, at(state.budgetQueue, misfits))
    if (run.work?.kind !== 'budget' || obstacleOf(state, run)) misfits++
    else yield order(run, { kind: 'ask', call: run.work.call, reserved: run.work.needs })
  }
}

/** Pauses or fails for lack of budget. A child's own budget is dealt with first, since resuming would not help it. */
function* runOut(state: State): Changes {
  const stuck = state.budgetQueue
    .map((path) => runAt(state, path))
    .map((run) => ({ run, obstacle: obstacleOf(state, run) }))
  const { run, obstacle } = stuck.find((each) => each.obstacle?.scope.path !== ROOT) ?? stuck[0] ?? {}
  if (!run || !obstacle) return
  const message = `The next model call, with its output cap, ${obstacle.shortfall}.`
  if (obstacle.scope.path !== ROOT) {
    const why = "That budget is a child workflow's own, and only a root can be paused and resumed."
    yield* fail(state, run, { kind: 'limit_exceeded', message: `${message} ${why}`, overrides: 'onError' })
  } else if (obstacle.scope.budget?.onExceeded === 'fail' || obstacle.scope.closing) {
    yield* fail(state, run, { kind: 'limit_exceeded', message, overrides: 'everything' })
  } else {
    yield { type: 'execution.paused', path: ROOT, reason: 'budget', message }
  }
}

/** Lets through the queued model calls that fit. When none does and none is in flight, the budget has run out. */
export function* spendBudget({ state }: Decision): Changes {
  if (state.pause) return
  yield* admitCalls(state)
  if (isAtStandstill(state)) yield* runOut(state)
}
