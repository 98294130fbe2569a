import { HOUR_MS } from '../../kernel/hours.js'
import { firstIdAt } from '../../kernel/ids.js'
import type { RunJob } from '../../kernel/job.js'
import type { Slice, Window } from '../../kernel/paging.js'
import type { ExecutionSummary } from '../schema.js'
import type { Criteria } from './criteria.js'
import { toSought } from './matching.js'
import { Pacer, SliceSize } from './pacing.js'
import type { Column, Columns, SearchStore } from './store.js'
import { thoseHolding } from './text-search.js'

/** A query's target time and most rows. On SQLite a query holds up every other request, so it must be short. */
const SLICE_TARGETS = { local: { queryMs: 6, most: 2000 }, remote: { queryMs: 100, most: 20_000 } }
/** The executions that have passed the prefilter are read this many at a time. */
const READ_AT_ONCE = 100
/** Each match of a text has to be read, so a search for a common one would take long only to give a number. */
export const MOST_COUNTED = 10_000
/** Ids are in the order of the start times but for this much: clocks are set back, and differ between instances. */
const CLOCK_SLACK_MS = HOUR_MS
const ABOVE_EVERY_ID = '~'

interface Scan<Wanted extends Column> {
  criteria: Criteria
  wanted: Wanted[]
  sliceSize: SliceSize
  pause: () => Promise<void>
}

/** Gives the matches of the slice below `before`, and ends with the lowest id that it has covered, or '' for all. */
type Step<Wanted extends Column> = (before: string) => AsyncGenerator<Pick<Columns, Wanted>[], string>

/** Finds executions by what no index holds. It reads a slice at a time, and lets other work in between. */
export class ExecutionSearch {
  readonly pacer = new Pacer()
  readonly #store: SearchStore
  readonly #run: RunJob

  constructor(store: SearchStore, run: RunJob) {
    this.#store = store
    this.#run = run
  }

  /** All that match, newest first. Each slice has the columns that `wanted` holds when it is read. */
  async *scan<Wanted extends Column>(
    criteria: Criteria,
    wanted: Wanted[],
    signal: AbortSignal,
  ): AsyncGenerator<Pick<Columns, Wanted>[]> {
    const { workflowIds, q, since, until } = criteria
    if (workflowIds?.length === 0) return
    const sliceSize = new SliceSize(SLICE_TARGETS[this.#store.isRemote ? 'remote' : 'local'])
    const scan = { criteria, wanted, sliceSize, pause: () => this.pacer.wait(signal) }
    const step = q === undefined ? this.#filtering(scan) : this.#searching(scan, q)
    let before = until === undefined ? ABOVE_EVERY_ID : firstIdAt('exec', until + CLOCK_SLACK_MS)
    do {
      await scan.pause()
      before = yield* step(before)
    } while (before && !(since !== undefined && (await this.#store.startedBefore(before, since - CLOCK_SLACK_MS))))
  }

  /** Gives one page, and scans on past it to count the matches. */
  async list(criteria: Criteria, window: Window<string>, signal: AbortSignal): Promise<Slice<ExecutionSummary>> {
    const { after = ABOVE_EVERY_ID, offset, limit } = window
    const rows: ExecutionSummary[] = []
    const wanted: ('id' | 'summary')[] = ['id', 'summary']
    let [total, passed] = [0, 0]
    for await (const found of this.scan(criteria, wanted, signal)) {
      total += found.length
      for (const { id, summary } of found)
        if (rows.length < limit && id < after && passed++ >= offset) rows.push(JSON.parse(summary) as ExecutionSummary)
      if (rows.length < limit) continue
      if (criteria.q !== undefined && total >= MOST_COUNTED) break
      // The rest are only counted.
      wanted.length = 1
    }
    return { rows, total }
  }

  #filtering<Wanted extends Column>({ criteria, wanted, sliceSize }: Scan<Wanted>): Step<Wanted> {
    const store = this.#store
    return async function* (before) {
      const floor = (await store.idBelow(criteria, before, sliceSize.rows)) ?? ''
      yield await sliceSize.timed(() => store.matching(criteria, wanted, { floor, before }))
      return floor
    }
  }

  #searching<Wanted extends Column>({ criteria, wanted, sliceSize, pause }: Scan<Wanted>, text: string): Step<Wanted> {
    const store = this.#store
    const prefilter = store.prefilterFor(text)
    const searching = { store, run: this.#run, sought: toSought(text), pause }
    return async function* (before) {
      // The prefilter goes by ids alone, so it begins at the next execution that an index does not rule out.
      const top = await store.idBelow(criteria, before, 0)
      if (top === undefined) return ''
      const { ids, floor } = await sliceSize.timed(() => prefilter.candidates(top, sliceSize.rows))
      while (ids.length > 0) {
        await pause()
        const among = { ids: ids.splice(0, READ_AT_ONCE) }
        const rows = await store.matching(criteria, [...wanted, 'id', 'summary', 'opening', 'ending'], among)
        yield await thoseHolding(rows, searching)
      }
      return floor
    }
  }
}
