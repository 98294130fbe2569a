// Opens a copy of a recorded database with today's code, to read it or to finish what it holds.
import { join } from 'node:path'
import Sqlite from 'better-sqlite3'
import type { Test } from 'tap'
import type { Execution, Task } from '#src/executions/schema.js'
import type { Duty } from '#src/kernel/duty.js'
import { digest } from '#src/kernel/ids.js'
import { mapValues } from '#src/kernel/json.js'
import type { Api, Json } from '../support/api.js'
import { Service, writeConfiguration } from '../support/service.js'
import { YES } from '../support/steps.js'
import { adminAt, ANSWER, setStage, type Stage } from './stage.js'

const DAY_MS = 86_400_000

async function reopen(t: Test, database: Buffer, stage: Stage, duty: Duty): Promise<Api> {
  const service = new Service(writeConfiguration(stage.settings, { 'test.db': database }), { clock: stage.clock, duty })
  // A message belongs to its receiver's URL, and the receiver has another port each time.
  const stored = new Sqlite(join(service.folder, 'test.db'))
  stored.prepare('update deliveries set webhook = ?').run(digest(`0 ${stage.hookUrl}`).slice(0, 16))
  stored.close()
  t.teardown(() => service.stop())
  return adminAt((await service.restart()).url)
}

/** A service that is there for one command leaves the executions as they are. */
export async function openToRead(t: Test, database: Buffer): Promise<Api> {
  return reopen(t, database, await setStage(t, true), 'command')
}

const answerTo = ({ kind }: Task): Json => (kind === 'prompt' ? { result: ANSWER } : YES)

async function finish(api: Api, executionId: string): Promise<Execution> {
  let execution = await api.rested(executionId)
  while (!execution.endTime) {
    const [task] = execution.tasks
    if (execution.status === 'paused')
      execution = await api.steer(executionId, 'resume', { budget: { maxTokens: 1e6 } })
    else if (task) execution = await api.answer(task, answerTo(task))
    else execution = await api.steer(executionId, 'signals/go', { from: 'later' })
  }
  return execution
}

/** A day later, every task is answered and every signal sent. Gives how each execution ended, and the calls that took. */
export async function finishAll(t: Test, database: Buffer): Promise<Json> {
  const stage = await setStage(t, false)
  stage.clock.advance(DAY_MS)
  const api = await reopen(t, database, stage, 'service')
  const endings: Json = {}
  for (const { executionId, labels } of await api.list<Execution>('/executions?per_page=200')) {
    const { status, finalResult, stepResults, usage } = await finish(api, executionId)
    const steps = mapValues(stepResults, (step) => [step.status, step.attempts, step.result])
    endings[executionId] = { labels, status, finalResult, steps, usage }
  }
  const { hook, ...called } = stage.actors
  return {
    endings,
    calls: mapValues(called, ({ visits }) => visits.length),
    notes: stage.notes().sort(),
    delivered: (await hook.visited()).body.type,
  }
}
