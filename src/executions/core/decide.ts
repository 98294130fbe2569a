import { spendBudget } from './budget.js'
import type { Changes, Decision } from './decision.js'
import type { Event } from './events.js'
import type { Input } from './inputs.js'
import { recover, takeOutcome } from './outcomes.js'
import { reactionTo } from './reactions.js'
import { takeRequest } from './requests.js'
import { ROOT, type State } from './state.js'
import { nextDue } from './timers.js'

function* respond(decision: Decision, input: Input): Changes {
  switch (input.type) {
    case 'start': {
      const { executionId, inputs, bytes } = input
      return yield { type: 'execution.started', path: ROOT, executionId, inputs, bytes, setup: decision.state.setup }
    }
    case 'outcome':
      return yield* takeOutcome(decision, input)
    case 'recover':
      return yield* recover(decision)
    case 'tick':
      return
    default:
      return yield* takeRequest(decision, input)
  }
}

/** The changes of `first`, and all that follows from them. */
function* follow(decision: Decision, first: Changes): Generator<Event, void, void> {
  const agenda = [first]
  for (const changes of agenda) {
    for (const change of changes) {
      yield Object.assign(change, { at: decision.now })
      const reaction = reactionTo(decision, change)
      if (reaction) agenda.push(reaction)
    }
  }
}

/**
 * The events that `input` leads to. It changes nothing itself, and it is lazy: pass each event to `evolve` before
 * taking the next, since later events are decided on the state that earlier ones made.
 */
export function* decide(state: State, input: Input): Generator<Event, void, void> {
  if (state.scopes[ROOT]?.end) return
  const decision = { state, now: input.now, random: input.random }
  yield* follow(decision, respond(decision, input))
  if (input.type === 'tick')
    for (let due = nextDue(decision); due; due = nextDue(decision)) yield* follow(decision, due)

  // Last, so that all that this input frees or queues is counted. Failing one call for its budget may queue another.
  for (let before = -1; state.budgetQueue.length > 0 && before !== state.counts.events;) {
    before = state.counts.events
    yield* follow(decision, spendBudget(decision))
  }
}
