// Starts what a verified delivery fires, once however often it comes.
import type { Actor } from '../kernel/actor.js'
import { type Clock, isoTime } from '../kernel/clock.js'
import { type ErrorCode, ServiceError } from '../kernel/errors.js'
import { Fault } from '../kernel/faults.js'
import type { RunJob } from '../kernel/job.js'
import { type JsonObject, own } from '../kernel/json.js'
import { conditionJob } from '../text/jobs.js'
import type { TriggerFailures } from '../triggers/failures.js'
import { renderRequest } from '../triggers/request.js'
import type { Triggering } from '../triggers/schema.js'
import type { FindListeners, Listener } from './listeners.js'
import { type Hook, mayListen, type TriggerOutcome } from './schema.js'
import { type HookStore, isBinding, isOpen, isSameTrigger, type Ticket } from './store.js'

export interface Delivery {
  /** A digest. */
  id: string
  name: string
  body: unknown
  headers: JsonObject
  actor: Actor
  traceparent?: string
}

/** What hooks need of the service of executions. */
interface Starter {
  /** Resolves once the execution is on disk. It starts none unless the ticket is open. */
  execute(
    find: () => { workflow: string; inputs: JsonObject },
    request: { labels: Record<string, string> },
    origin: Pick<Delivery, 'actor' | 'traceparent'> & { trigger: Triggering; ticketId: string },
  ): Promise<unknown>
}

export interface HookDependencies {
  hooks: Record<string, Hook>
  store: HookStore
  findListeners: FindListeners
  executions: Starter
  failures: TriggerFailures
  clock: Clock
  run: RunJob
}

/** A listener whose `when` holds, or could not be tested. */
interface Firing extends Listener {
  fault?: Fault
}

/** Maps a failed start to an error. A status below 500 is the trigger's own failure, and others are transient. */
function refusalFor(error: unknown): ServiceError {
  if (error instanceof ServiceError) return error
  if (!(error instanceof Fault)) throw error
  return new ServiceError(error.details.tooSlow ? 'UNAVAILABLE' : 'VALIDATION_FAILED', error.message)
}

/** The alert is stored and sent on, and no erasure reaches it, so it must not quote the body. */
function withoutQuotes(code: ErrorCode): ServiceError {
  return new ServiceError(code, `A delivery was answered with ${code}. The reply to its sender has the details.`)
}

function outcomeOf({ workflowId, triggerId, executionId, failure }: Ticket, refusal?: ServiceError): TriggerOutcome {
  if (!failure) return { workflowId, triggerId, executionId }
  const message =
    refusal?.code === failure ? refusal.message : 'It could not start its workflow when this delivery first came.'
  return { workflowId, triggerId, error: { code: failure, message } }
}

export class HookService {
  readonly #deps: HookDependencies

  constructor(dependencies: HookDependencies) {
    this.#deps = dependencies
  }

  /** Resolves once each trigger that the delivery fires has an execution on disk, or has failed for good. */
  async deliver(delivery: Delivery): Promise<TriggerOutcome[]> {
    const { store, clock } = this.#deps
    const earlier = await store.ticketsOf(delivery.id)
    if (earlier?.every(({ executionId }) => executionId)) return earlier.map((ticket) => outcomeOf(ticket))

    const firings = await this.#firingsOf(delivery)
    const tickets = earlier && isBinding(earlier) ? earlier : await store.issue(delivery.id, firings, clock.now())
    const refusals = new Map<string, ServiceError | undefined>()
    // A failed ticket is tried too. It can start nothing, but gives its error's text again, which is not stored.
    for (const ticket of tickets.filter(({ executionId }) => !executionId)) {
      const firing = firings.find((each) => isSameTrigger(each, ticket))
      refusals.set(ticket.id, await this.#use(ticket, firing, delivery))
    }

    // The reply is read from the stored tickets, since the same delivery may be under way elsewhere.
    const settled = await store.ticketsOf(delivery.id)
    const open = settled?.find(isOpen)
    if (settled && !open) return settled.map((ticket) => outcomeOf(ticket, refusals.get(ticket.id)))
    throw refusals.get(open?.id ?? '') ?? new ServiceError('UNAVAILABLE', 'This delivery is under way. Try again.')
  }

  async #firingsOf({ name, body, headers }: Delivery): Promise<Firing[]> {
    const { hooks, findListeners, run } = this.#deps
    const hook = own(hooks, name)
    const firings: Firing[] = []
    for (const listener of await findListeners(name)) {
      if (!hook || !mayListen(hook, listener.workflowId)) continue
      const { when: condition } = listener.trigger
      try {
        if (condition === undefined || (await run(conditionJob, { condition, variables: { body, headers } })))
          firings.push(listener)
      } catch (fault) {
        if (!(fault instanceof Fault)) throw fault
        firings.push({ ...listener, fault })
      }
    }
    return firings
  }

  /** Gives the reason if it started nothing. The ticket stays open after a failure that may pass. */
  async #use(ticket: Ticket, firing: Firing | undefined, delivery: Delivery): Promise<ServiceError | undefined> {
    const { store, failures } = this.#deps
    const refusal = firing
      ? await this.#start(ticket, firing, delivery).then(() => undefined, refusalFor)
      : new ServiceError('NOT_FOUND', 'The trigger has been changed or removed since this delivery first came.')
    if (refusal && refusal.status < 500 && isOpen(ticket)) {
      if (firing) await failures.raise(ticket, withoutQuotes(refusal.code))
      await store.fail(ticket.id, refusal.code)
    }
    return refusal
  }

  async #start(ticket: Ticket, firing: Firing, { body, headers, actor, traceparent }: Delivery): Promise<void> {
    const { executions, clock, run } = this.#deps
    if (firing.fault) throw firing.fault
    const { inputs, labels } = await renderRequest(firing.trigger, { body, headers }, run)
    const trigger = { id: ticket.triggerId, kind: 'hook' as const, time: isoTime(clock.now()) }
    const origin = { actor, traceparent, trigger, ticketId: ticket.id }
    await executions.execute(() => ({ workflow: ticket.workflowId, inputs }), { labels }, origin)
  }
}
