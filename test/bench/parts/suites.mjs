// A suite of mocked cases must be quick, and its time must grow in step with their number.
import { judge, median, show, spread } from '../figures.mjs'
import { BenchService } from '../service.mjs'

const TURNS = 3
const WORKFLOW = {
  id: 'refund',
  steps: [
    { id: 'order', type: 'http', config: { service: 'shop', path: '/orders/{{ n }}' } },
    { id: 'reply', type: 'prompt', config: { prompt: 'Answer about order {{ n }}.' }, gates: ['no-leaked-secrets'] },
  ],
  result: '{{ steps.order.result.total }}: {{ steps.reply.result }}',
}

function suiteOf(count) {
  const cases = Array.from({ length: count }, (_, n) => ({
    inputs: { n },
    mocks: { order: { result: { total: n } } },
    expect: `result == '${n}: Refunded.'`,
  }))
  return { id: `cases-${count}`, workflowId: WORKFLOW.id, mocks: { reply: { result: 'Refunded.' } }, cases }
}

/** Does what `stepgate test` does: runs the suite, and reads every case. */
async function measure(service, count) {
  const cpuMs = async () => 1000 * (await service.metrics()).process_cpu_seconds_total
  const [cpuBefore, start] = [await cpuMs(), performance.now()]
  let report = await service.post(`/suites/cases-${count}/run`, {})
  while (!report.endTime) report = (await service.get(`/suite-runs/${report.runId}?wait=55000`)).data
  let passed = 0
  for (let page = 1; page <= Math.ceil(count / 200); page++) {
    const { data } = await service.get(`/suite-runs/${report.runId}/cases?per_page=200&page=${page}`)
    passed += data.filter((each) => each.passed).length
  }
  if (passed !== count) throw new Error(`${passed} of ${count} cases passed. ${report.error?.message ?? ''}`)
  return { ms: performance.now() - start, cpuMs: (await cpuMs()) - cpuBefore }
}

export async function run() {
  console.log('A suite whose cases each have a mocked call, and a mocked prompt with a gate')
  const service = await new BenchService().launch()
  await service.runAndStop('suites', 600_000, async () => {
    const sides = [1000, 10_000].map((count) => ({ count, ms: [], cpuMs: [] }))
    await service.post('/definitions', { workflows: [WORKFLOW], suites: sides.map(({ count }) => suiteOf(count)) })
    await measure(service, 1000)
    for (let turn = 0; turn < TURNS; turn++)
      for (const side of sides) {
        const { ms, cpuMs } = await measure(service, side.count)
        side.ms.push(ms)
        side.cpuMs.push(cpuMs)
      }
    for (const { count, ms, cpuMs } of sides) show(`${count} cases`, `${spread(ms)} ms, ${spread(cpuMs)} ms of CPU`)
    const [few, many] = sides
    judge('Seconds for 1,000 cases', median(few.ms) / 1000, { atMost: 5 })
    judge('Ten times the cases: times the time', median(many.ms) / median(few.ms), { atMost: 13 })
    judge('Ten times the cases: times the CPU', median(many.cpuMs) / median(few.cpuMs), { atMost: 13 })
  })
}
