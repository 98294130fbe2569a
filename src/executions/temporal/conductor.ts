// The workflow's side of an execution: an activity for each call that the log orders, and news of what comes of them.
// It holds no rule of the engine and none of its state.
import {
  ActivityCancellationType,
  CancellationScope,
  condition,
  proxyActivities,
  proxyLocalActivities,
  workflowInfo,
} from '@temporalio/workflow'
import type { Path } from '../core/stored.js'
import {
  type Activities,
  type Beginning,
  type Call,
  type CallEnd,
  type MessageBatch,
  MOST_CALLS,
  type News,
  type Progress,
  type Refusals,
} from './contract.js'

/** These run in the workflow's own worker, with no trip to the server, and are repeated for as long as the database is away. */
const local = proxyLocalActivities<Activities>({
  startToCloseTimeout: '10 minutes',
  retry: { initialInterval: '200ms', maximumInterval: '2s' },
})

/** A step's own timeout and retries are the core's. Here an activity fails only by being lost. */
const { makeCall } = proxyActivities<Activities>({
  startToCloseTimeout: '365 days',
  heartbeatTimeout: '4s',
  retry: { maximumAttempts: 1 },
  cancellationType: ActivityCancellationType.TRY_CANCEL,
})

interface Activity extends Call {
  scope: CancellationScope
  hasEnded?: boolean
}

export class Conductor {
  /** How many events the log held at the last progress. */
  sequence?: number
  wakeAt?: number
  /** Nothing new is begun, so that the workflow can continue as new. */
  isDraining = false
  activitiesBegun = 0
  readonly #rootId: string
  readonly #queued = new Map<Path, Call>()
  /** A call stays here until the log has its end, so that no progress can begin it a second time. */
  readonly #begun = new Map<Path, Activity>()
  readonly #ends: CallEnd[]
  readonly #requests: { batch: MessageBatch; answer: (refusals: Refusals) => void }[] = []
  /** The last activity that began as the execution's only work, and so may go on to make the next calls itself. */
  #carrier?: Activity
  #opening?: Pick<News, 'isFirst' | 'takeover'>
  #latestTime = 0
  #lastTick?: number
  #isComputing = false
  #isDue = false
  #isAdvancing = false

  constructor({ rootId, isClean, sequence, answers = [] }: Beginning) {
    this.#rootId = rootId
    this.#ends = answers
    this.sequence = sequence
    this.#opening = { isFirst: true, takeover: isClean ? undefined : workflowInfo().runId }
  }

  get isSettled(): boolean {
    return !this.#isAdvancing && !this.#hasNews && this.#begun.size === 0
  }

  get #hasNews(): boolean {
    const hasWork = this.#isDue || (this.#isComputing && !this.isDraining)
    return hasWork || this.#opening !== undefined || this.#ends.length > 0 || this.#requests.length > 0
  }

  now(): number {
    return Math.max(this.#latestTime, Date.now())
  }

  /** Resolves once all that the messages led to is in the log. */
  readonly take = (batch: MessageBatch): Promise<Refusals> =>
    new Promise((answer) => this.#requests.push({ batch, answer }))

  /** Waits until `time`, and then until the log has what was due by then. */
  async tickAt(time: number): Promise<void> {
    // A time that comes twice is not yet due by the instance's clock, which `nap` goes by.
    if (time > this.now() || time === this.#lastTick) {
      this.activitiesBegun++
      this.#noteTime((await local.nap(time)).now)
    }
    this.#lastTick = time
    this.#isDue = true
    await condition(() => !this.#isDue && !this.#isAdvancing)
  }

  drain(): void {
    this.isDraining = true
    this.#recallHeld()
  }

  /** Sends call results and requests to the log until the run ends. What comes during an `advance` shares the next. */
  async relay(): Promise<never> {
    for (;;) {
      await condition(() => this.#hasNews)
      const requests = this.#requests.splice(0)
      const batches = requests.map(({ batch }) => batch)
      const news = { ...this.#opening, sequence: this.sequence, ends: this.#ends.splice(0), batches }
      this.#opening = undefined
      this.#isDue = false
      this.#isAdvancing = true
      this.activitiesBegun++
      const reply = await local.advance(this.#rootId, news)
      this.#isAdvancing = false
      // A history of release 1.0.0 has another result in this place. Its run must get as far as to fail as nondeterministic.
      const progress = reply?.calls ? reply : this.#erased(batches)
      this.#follow(progress)
      for (const [index, { answer }] of requests.entries()) answer(progress.refusals[index] ?? [])
    }
  }

  #erased(batches: MessageBatch[]): Progress {
    const refusal = { code: 'NOT_FOUND' as const, message: `There is no execution "${this.#rootId}".` }
    const refusals = batches.map(({ messages }) => messages.map(() => refusal))
    return { sequence: this.sequence ?? 0, calls: [], isComputing: false, refusals, now: 0 }
  }

  #noteTime(now: number): void {
    this.#latestTime = Math.max(this.#latestTime, now)
  }

  #follow({ sequence, calls, ended, isComputing, wakeAt, now }: Progress): void {
    this.#noteTime(now)
    // A call that advances the log itself may overtake an `advance`.
    if (sequence < (this.sequence ?? 0)) return
    this.sequence = sequence
    this.wakeAt = wakeAt
    this.#isComputing = isComputing
    const carried = calls.find(({ isCarried }) => isCarried)
    if (carried && this.#carrier) this.#moveOn(this.#carrier, carried)
    const ordered = new Set(calls.map(({ command }) => command.path))
    for (const path of ended ?? [...this.#queued.keys(), ...this.#begun.keys()])
      if (!ordered.has(path)) this.#drop(path)
    for (const call of calls) {
      const { path, epoch } = call.command
      const activity = this.#begun.get(path)
      if (activity?.command.epoch === epoch) activity.isHeld = call.isHeld
      else {
        if (activity) this.#drop(path)
        this.#queued.set(path, call)
      }
    }
    if (this.isDraining) this.#recallHeld()
    else this.#begin()
  }

  /** Records that the activity has gone on to a later call, so that a cancellation or a crash applies to that call. */
  #moveOn(activity: Activity, { command }: Call): void {
    const { path, epoch } = command
    this.#begun.delete(activity.command.path)
    this.#begun.set(path, Object.assign(activity, { command }))
    if (activity.hasEnded) this.#ends.push({ path, epoch, result: 'lost' })
  }

  #drop(path: Path): void {
    this.#queued.delete(path)
    this.#begun.get(path)?.scope.cancel()
    this.#begun.delete(path)
  }

  /** Takes back the held calls, which could delay continuing as new for an hour. The next run schedules them again. */
  #recallHeld(): void {
    for (const activity of this.#begun.values()) {
      const { path, epoch } = activity.command
      if (activity.isHeld) this.#ends.push({ path, epoch, result: 'recalled' })
      activity.isHeld = false
    }
  }

  #begin(): void {
    const isAlone = this.#queued.size + this.#begun.size === 1 && !this.#isComputing
    for (const [path, call] of this.#queued) {
      if (this.#begun.size >= MOST_CALLS) return
      this.#queued.delete(path)
      void this.#call(call, isAlone ? this.sequence : undefined)
    }
  }

  async #call(call: Call, sequence: number | undefined): Promise<void> {
    const activity: Activity = { ...call, scope: new CancellationScope() }
    this.#begun.set(call.command.path, activity)
    if (sequence !== undefined) this.#carrier = activity
    this.activitiesBegun++
    const reply = await activity.scope.run(() => makeCall(this.#rootId, call, sequence)).catch(() => undefined)
    activity.hasEnded = true
    const { path, epoch } = activity.command
    if (this.#begun.get(path) !== activity) return
    if (reply && 'calls' in reply) this.#follow(reply)
    else this.#ends.push(reply ?? { path, epoch, result: 'lost' })
  }
}
