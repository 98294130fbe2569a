// CPU time must grow in step with the work in one execution, and the time to read a page of it must not grow.
import assert from 'node:assert/strict'
import { judge, median, show, spread, time } from '../figures.mjs'
import { freshItems, LOOP_STEP, loopResultOf } from '../graphs.mjs'
import { BenchService } from '../service.mjs'

const TURNS = 3
const PER_PAGE = 20
const WARMING_READS = 5
const READS = 31
const WITHIN_MS = 600_000

const ROUNDS_STEP = {
  id: 'loop',
  type: 'repeat',
  config: { step: { type: 'signal', config: { name: 'next' } }, until: 'result.left == 0', maxIterations: 1000 },
}
const TASKS_STEP = {
  id: 'loop',
  type: 'for_each',
  config: { items: '{{ inputs.items }}', step: { type: 'approval' }, concurrency: 1000 },
}

const execute = (service, inputs) => service.post('/workflows/flow/execute?wait=55000', { inputs })

async function sendSignals(service, count) {
  const { executionId } = await execute(service, {})
  for (let left = count - 1; left >= 0; left--)
    await service.post(`/executions/${executionId}/signals/next?wait=55000`, { left })
  assert.deepEqual(loopResultOf(await service.settled(executionId)), { left: 0 })
}

async function answerTasks(service, count) {
  const { executionId, tasks } = await execute(service, { items: freshItems(count) })
  for (const { taskId } of tasks)
    await service.post(`/tasks/${taskId}/complete`, { decision: 'approve' }, { prefer: 'return=minimal' })
  const results = loopResultOf(await service.settled(executionId))
  assert.equal(results.filter(({ decision }) => decision === 'approve').length, count)
}

async function readYamlKeys(service, count) {
  const body = `inputs:\n  map:\n${freshItems(count)
    .map((_item, index) => `    key${index}: ${index}\n`)
    .join('')}`
  const headers = { 'content-type': 'application/yaml' }
  const reply = await fetch(`${service.url}/workflows/flow/execute?wait=55000`, { method: 'POST', headers, body })
  assert.equal((await reply.json()).data.finalResult.size, count)
}

async function transformItems(service, count) {
  const items = freshItems(count)
  const execution = await execute(service, { items })
  assert.deepEqual(
    loopResultOf(execution),
    items.map((item) => item + 1),
  )
  return execution.executionId
}

async function cpuMsOfEach(service, rounds, work) {
  const cpuMs = async () => 1000 * (await service.metrics()).process_cpu_seconds_total
  const before = await cpuMs()
  await time(rounds, 1, work)
  return ((await cpuMs()) - before) / rounds
}

async function judgeCpu(service, name, count, runOnce) {
  // Ten small executions stand against one large, so that both sides bear a like share of garbage collection.
  const measureFew = () => cpuMsOfEach(service, 10, () => runOnce(service, count))
  const measureMany = () => cpuMsOfEach(service, 1, () => runOnce(service, 10 * count))
  await measureFew()
  const [few, many] = [[], []]
  for (let turn = 0; turn < TURNS; turn++) {
    few.push(await measureFew())
    many.push(await measureMany())
  }
  show(`${name}, ${10 * count} against ${count}: CPU ms`, `${spread(many)} against ${spread(few)}`)
  judge(`${name}: times the CPU`, median(many) / median(few), { atMost: 13 })
}

/** Shows the times to read the two paths, and gives their ratio. */
async function comparePages(service, name, paths) {
  const [few, many] = [[], []]
  const readMs = async (path) =>
    (await time(1, 1, async () => assert.equal((await service.get(path)).data.length, PER_PAGE))).elapsedMs
  for (let read = -WARMING_READS; read < READS; read++)
    for (const [side, figures] of [few, many].entries()) {
      const ms = await readMs(paths[side])
      if (read >= 0) figures.push(ms)
    }
  show(`${name}: ms`, `${spread(many)} against ${spread(few)}`)
  return median(many) / median(few)
}

async function judgePages(service, count) {
  const ids = [await transformItems(service, count), await transformItems(service, 10 * count)]
  for (const list of ['attempts', 'items', 'events']) {
    const firstPages = ids.map((id) => `/executions/${id}/${list}?per_page=${PER_PAGE}`)
    const lastFullPages = []
    for (const path of firstPages)
      lastFullPages.push(`${path}&page=${Math.floor((await service.get(path)).pagination.total / PER_PAGE)}`)
    // The first attempt is the loop's own, whose answer holds every item's result, so that page is shown and not judged.
    await comparePages(service, `First page of /${list}`, firstPages)
    const secondPages = firstPages.map((path) => `${path}&page=2`)
    for (const [which, paths] of Object.entries({ Second: secondPages, Late: lastFullPages })) {
      const name = `${which} page of /${list}`
      judge(`${name}: times as long`, await comparePages(service, name, paths), { atMost: 2 })
    }
  }
}

export async function run() {
  console.log('Ten times the work in one execution')
  for (const [name, step, count, runOnce] of [
    ['Signal rounds', ROUNDS_STEP, 100, sendSignals],
    ['Open tasks', TASKS_STEP, 100, answerTasks],
    ['Loop items', LOOP_STEP, 1000, transformItems],
    ['YAML keys', { id: 'size', type: 'transform', config: { value: '{{ map | size }}' } }, 3000, readYamlKeys],
  ]) {
    const service = await new BenchService().launch()
    await service.runAndStop(name, WITHIN_MS, async () => {
      await service.post('/workflows', { definition: { id: 'flow', steps: [step] } })
      await judgeCpu(service, name, count, runOnce)
      if (step === LOOP_STEP) await judgePages(service, count)
    })
  }
}
