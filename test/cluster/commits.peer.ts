// Two instances' commits that meet, on a real PostgreSQL server. Each pair is held open until both are under way.
import { setTimeout as sleep } from 'node:timers/promises'
import pg from 'pg'
import t from 'tap'
import { AuditStore } from '#src/access/audit-store.js'
import type { AuditEntry } from '#src/access/schema.js'
import type { Tally } from '#src/db/counters.js'
import { openDatabase } from '#src/db/database.js'
import type { Commit } from '#src/executions/commit.js'
import { LogStore } from '#src/executions/log-store.js'
import { locksOf } from '#src/executions/temporal/committing.js'
import { HookStore } from '#src/hooks/store.js'
import { newId } from '#src/kernel/ids.js'
import type { Json } from '../support/api.js'
import { startServers } from '../support/servers.js'

t.setTimeout(120_000)
const servers = await startServers()
const { url } = servers.newCluster().database
const databases = [await openDatabase(url), await openDatabase(url)] as const
const [holder, watcher] = [new pg.Client(url), new pg.Client(url)]
await Promise.all([holder.connect(), watcher.connect()])
t.teardown(async () => {
  await Promise.all([holder.end(), watcher.end(), ...databases.map((db) => db.close())])
  await servers.stop()
})
const [one, other] = databases.map((db) => new LogStore(db, { address: () => [], mostQueued: 1, onCalled() {} })) as [
  LogStore,
  LogStore,
]

const tally = (name: string): Tally => ({ subject: 'held', name, count: 1, total: 0 })
const rowsOf = async (text: string): Promise<unknown[]> =>
  (await watcher.query<unknown[]>({ text, rowMode: 'array' })).rows.flat()
const append = async (log: LogStore, commit: Commit): Promise<boolean> =>
  (await log.append(() => commit, locksOf(commit))) !== undefined

/** The first commit of a new execution, with only what the stores read. */
function commitOf({ summary, ...more }: Json = {}): Commit {
  const rootId = typeof more.rootId === 'string' ? more.rootId : newId('exec')
  const startTime = new Date().toISOString()
  return {
    rootId,
    sequence: 0,
    events: [{ type: 'execution.paused', path: '', at: 1 }],
    bodies: new Map([['key', '"body"']]),
    summary: {
      executionId: rootId,
      workflowId: 'flow',
      status: 'running',
      startTime,
      labels: {},
      ...(summary as Json),
    },
    isBusy: false,
    tallies: [tally('a')],
    ...{ openedTasks: [], closedTaskIds: [], evaluations: [], labelKeys: [], announcements: [], spans: [] },
    ...more,
  } as unknown as Commit
}

/** Until so many transactions wait for a lock, or `write` has ended without one. */
async function untilWaiting(count: number, write: Promise<unknown>): Promise<void> {
  let hasEnded = false
  void Promise.allSettled([write]).then(() => (hasEnded = true))
  while (!hasEnded && (await rowsOf('select pid from pg_locks where not granted')).length < count) await sleep(5)
}

/** Counters are a transaction's last rows, so while these are held, it has read and written all else. */
async function holdingCounters<Result>(work: () => Promise<Result>): Promise<Result> {
  await holder.query(`begin; insert into counters values ('held', 'a', 0, 0), ('held', 'b', 0, 0)
    on conflict (subject, name) do update set total = 0`)
  return work().finally(() => holder.query('commit'))
}

/** Begins each write once those before it wait, and then lets all go on. */
async function together(...writes: (() => Promise<unknown>)[]): Promise<unknown[]> {
  const begun: Promise<unknown>[] = []
  await holdingCounters(async () => {
    for (const write of writes) {
      const writing = write()
      await untilWaiting(begun.push(writing), writing)
    }
  })
  return Promise.all(begun)
}

const race = (first: Commit, second: Commit): Promise<unknown[]> =>
  together(
    () => append(one, first),
    () => append(other, second),
  )

t.test("an instance commits, and audits, while another's commit is open", async (t) => {
  const { slow } = await holdingCounters(async () => {
    const held = append(one, commitOf())
    await untilWaiting(1, held)
    const entry = { id: newId('audit'), time: new Date().toISOString() } as AuditEntry
    const quick = commitOf({ tallies: [tally('c')], queueMove: { move: 'joins', lane: 'free' } })
    t.strictSame(await Promise.all([new AuditStore(databases[1]).add(() => entry), append(other, quick)]), [
      undefined,
      true,
    ])
    return { slow: held }
  })
  t.ok(await slow)
})

t.test('counters that are met in opposite orders neither deadlock nor lose a count', async (t) => {
  // The pause lets each take its first counter before the other asks for its second.
  await watcher.query(`
    create function dawdle() returns trigger language plpgsql as 'begin perform pg_sleep(0.1); return new; end';
    create trigger dawdle before update on counters for each row execute function dawdle()`)
  t.teardown(() => watcher.query('drop trigger dawdle on counters'))
  const [forwards, backwards] = [['a', 'b'].map(tally), ['b', 'a'].map(tally)]
  t.strictSame(await race(commitOf({ tallies: forwards }), commitOf({ tallies: backwards })), [true, true])
  t.strictSame(await rowsOf("select count::int from counters where subject = 'held' and name = 'b'"), [2])
})

t.test('one place in a log, and one idempotency key, go to one commit', async (t) => {
  const first = commitOf()
  await append(one, first)
  const next = { rootId: first.rootId, sequence: 1 }
  t.strictSame(await race(commitOf(next), commitOf(next)), [true, false])
  const keyed = { idempotency: { key: 'once', request: 'digest' } }
  t.strictSame(await race(commitOf(keyed), commitOf(keyed)), [true, false])
})

t.test("a lane's place is given once and never lost, and the line keeps to its limit", async (t) => {
  const moving = (move: string, lane: string, more?: Json) => commitOf({ queueMove: { move, lane, limit: 1 }, ...more })
  const stagesOf = (lane: string) => rowsOf(`select stage from queue where lane = '${lane}' order by stage`)
  const leaving = ({ rootId }: Commit) => moving('leaves', 'x', { rootId, sequence: 1 })
  const [first, second] = [moving('joins', 'x'), moving('joins', 'x')]
  await race(first, second)
  t.strictSame(await stagesOf('x'), ['called', 'waiting'])

  await append(one, leaving(first))
  await race(leaving(second), moving('joins', 'x'))
  t.strictSame(await stagesOf('x'), ['called'])

  await append(one, moving('joins', 'y'))
  t.strictSame(await race(moving('joins', 'x'), moving('joins', 'y')), [true, false])
})

t.test("a schedule's time starts one execution", async (t) => {
  const body = JSON.stringify({ id: 'often', cron: '* * * * *', overlap: 'allow' })
  await watcher.query(
    `insert into triggers (workflow_id, trigger_id, body, paused, next_time) values ('flow', 'often', $1, 0, 60000)`,
    [body],
  )
  const due = { summary: { trigger: { kind: 'schedule', id: 'often', time: new Date(60_000).toISOString() } } }
  t.strictSame(await race(commitOf(due), commitOf(due)), [true, false])
})

t.test('a ticket that is being redeemed is neither used again nor replaced', async (t) => {
  const hooks = new HookStore(databases[1])
  const issue = (digest: string, triggerId: string) => hooks.issue(digest, [{ workflowId: 'flow', triggerId }], 1)
  const redeeming = ([ticket]: { id: string }[]) =>
    commitOf({
      idempotency: { key: ticket?.id, request: '' },
      summary: { trigger: { kind: 'hook', id: 'desk', time: new Date().toISOString() } },
    })
  const tickets = await issue('first', 'desk')
  t.strictSame(await race(redeeming(tickets), redeeming(tickets)), [true, false])
  const commit = redeeming(await issue('second', 'desk'))
  const [, again] = await together(
    () => append(one, commit),
    () => issue('second', 'changed'),
  )
  t.match(again, [{ triggerId: 'desk', executionId: commit.rootId }])
})

t.test('of two forks that must be the first, one is', async (t) => {
  const source = commitOf()
  await append(one, source)
  const setup = { fork: { from: source.rootId, mustBeFirst: true } }
  const fork = {
    summary: { forkedFrom: source.rootId },
    events: [{ type: 'execution.started', path: '', at: 1, setup }],
  }
  t.strictSame(await race(commitOf(fork), commitOf(fork)), [true, false])
})

t.test("a conversation's turns get a position each", async (t) => {
  const turn = (id: string) => commitOf({ turns: [{ id, workflowId: 'flow', key: 'chat', rounds: [] }] })
  await race(turn('first'), turn('second'))
  t.strictSame(await rowsOf('select position from conversation_turns order by position'), [1, 2])
  t.strictSame(await rowsOf('select turns from conversations'), [2])
})

t.test('an answer that is dropped while it is being cached does not stay', async (t) => {
  const change = { key: 'question', result: { value: 1 } }
  const keep = { workflowId: 'flow', time: 1, ttl: 1, answer: {} }
  await race(commitOf({ cacheChanges: [{ ...change, keep }] }), commitOf({ cacheChanges: [change] }))
  t.strictSame(await rowsOf('select key from cached_answers'), [])
})

t.test('erasure leaves nothing of a commit that is open, or that comes later', async (t) => {
  const first = commitOf()
  const { rootId } = first
  const next = (sequence: number) => commitOf({ rootId, sequence, bodies: new Map([[`key ${sequence}`, '1']]) })
  await append(one, first)
  await together(
    () => append(one, next(1)),
    () => other.erase(first.summary, []),
  )
  t.notOk(await append(one, next(2)))
  await one.saveBodies(next(3))
  const tables = ['executions where id', 'execution_log where execution_id', 'execution_values where execution_id']
  for (const table of tables) t.strictSame(await rowsOf(`select 1 from ${table} = '${rootId}'`), [], table)
})
