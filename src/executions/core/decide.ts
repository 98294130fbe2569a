import { spendBudget } from './budget.js'
import type { Decision } from './decision.js'
import type { Input } from './inputs.js'
import { underMocks } from './mocking.js'
import { recover, takeOutcome, takeQueueNews } from './outcomes.js'
import { reactionTo } from './reactions.js'
import { takeRequest } from './requests.js'
import { ROOT, type State } from './state.js'
import type { Change, Event } from './stored.js'
import { nextDue } from './timers.js'

function respond(decision: Decision, input: Input): Iterable<Change> {
  switch (input.type) {
    case 'start': {
      const { executionId, inputs, bytes } = input
      return [{ type: 'execution.started', path: ROOT, executionId, inputs, bytes, setup: decision.state.setup }]
    }
    case 'outcome':
      return takeOutcome(decision, input)
    case 'queue':
      return takeQueueNews(decision, input)
    case 'recover':
      return recover(decision, input.paths)
    case 'tick':
      return []
    default:
      return takeRequest(decision, input)
  }
}

/** What an input sets off, in order. Each is asked for only when all that follows from the one before has happened. */
function* causesOf(decision: Decision, input: Input): Generator<Iterable<Change>, void, void> {
  const { state } = decision
  yield respond(decision, input)
  // A suite's timers are due as soon as they are set.
  if (input.type === 'tick' || state.program.suite)
    for (let due = nextDue(decision); due; due = nextDue(decision)) yield due

  // The budget comes last, to count all that this input frees or queues. Failing one call for its budget may queue another.
  for (let before = -1; state.budgetQueue.length > 0 && before !== state.counts.events;) {
    before = state.counts.events
    yield spendBudget(decision)
  }
}

/**
 * The events that `input` leads to. It changes nothing itself, and it is lazy: pass each event to `evolve` before
 * taking the next, since later events are decided on the state that earlier ones made.
 */
export function* decide(state: State, input: Input): Generator<Event, void, void> {
  if (state.scopes[ROOT]?.end) return
  // A suite's mock takes the place of an order, so there every step must give one.
  const renderNow = state.program.suite ? undefined : input.renderNow
  const decision = { state, now: input.now, random: input.random, renderNow }
  for (const cause of causesOf(decision, input)) {
    const agenda = [cause]
    for (const changes of agenda) {
      for (const made of changes) {
        const change = state.program.suite ? underMocks(decision, made) : made
        const event = change as Event
        event.at = input.now
        yield event
        const reaction = reactionTo(decision, change)
        if (reaction) agenda.push(reaction)
      }
    }
  }
}
