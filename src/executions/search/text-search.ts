// Finds which executions of a slice hold a text. It reads the values that their inputs and results name, and no other.
import { MIB } from '../../kernel/cache.js'
import type { RunJob } from '../../kernel/job.js'
import type { Ref, Stored } from '../core/stored.js'
import { fromRow } from '../log-row.js'
import { inputsIn, labelsIn, resultIn } from './excerpts.js'
import { LONGEST_QUICK_JSON, refHolds, rowHolds, searchJob, type Sought, valueHolds } from './matching.js'
import type { Columns, SearchStore } from './store.js'

/** What one query loads. A larger value is loaded alone. */
const BATCH = { values: 100, bytes: MIB / 2 }
/** So many whole rows of logs are read between two pauses. */
const LOG_ROWS_PER_TURN = 20

interface Searching {
  store: SearchStore
  run: RunJob
  sought: Sought
  /** Lets other work have a turn. */
  pause: () => Promise<void>
}

type Unread = Stored & { rootId: string }

/** Reads the inputs' or the result's reference from a whole row, when the excerpt does not hold it. */
async function refInLog(store: SearchStore, rootId: string, which: 'first' | 'last'): Promise<Ref> {
  for (const event of fromRow((await store.logRow(rootId, which)) ?? '[]')) {
    if (event.path !== '') continue
    if (which === 'first' && event.type === 'execution.started') return event.inputs
    if (which === 'last' && event.type === 'execution.completed') return event.result
  }
  return null
}

/** Skips the values of an execution that has been found meanwhile. */
function* batchesOf(unread: Unread[], found: Set<string>): Generator<[string, string][]> {
  let [batch, bytes] = [[] as [string, string][], 0]
  for (const value of unread) {
    if (batch.length === BATCH.values || (batch.length > 0 && bytes + value.bytes > BATCH.bytes)) {
      yield batch
      ;[batch, bytes] = [[], 0]
    }
    if (found.has(value.rootId)) continue
    batch.push([value.rootId, value.key])
    bytes += value.bytes
  }
  if (batch.length > 0) yield batch
}

export async function thoseHolding<Row extends Pick<Columns, 'id' | 'summary' | 'opening' | 'ending'>>(
  rows: Row[],
  { store, run, sought, pause }: Searching,
): Promise<Row[]> {
  const found = new Set<string>()
  const unread: Unread[] = []
  let logRows = 0
  async function load(rootId: string, which: 'first' | 'last'): Promise<Ref> {
    if (++logRows % LOG_ROWS_PER_TURN === 0) await pause()
    return refInLog(store, rootId, which)
  }

  for (const { id, summary, opening, ending } of rows) {
    const inputs = inputsIn(opening ?? '') ?? (await load(id, 'first'))
    let result = ending ? resultIn(ending) : null
    if (result === undefined) result = await load(id, 'last')
    const stored: Stored[] = []
    if (valueHolds(labelsIn(summary), sought) || refHolds({ list: [inputs, result] }, sought, stored)) found.add(id)
    else for (const { key, bytes } of stored) unread.push({ rootId: id, key, bytes })
  }
  for (const batch of batchesOf(unread, found)) {
    await pause()
    for (const { id, body: row } of await store.valueRows(batch))
      if (row.length > LONGEST_QUICK_JSON ? await run(searchJob, { row, sought }) : rowHolds(row, sought)) found.add(id)
  }
  return rows.filter(({ id }) => found.has(id))
}
