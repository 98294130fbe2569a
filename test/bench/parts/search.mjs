// A search and a report of usage read all that is stored. They must be quick, and hold up nobody else.
import assert from 'node:assert/strict'
import { setTimeout as sleep } from 'node:timers/promises'
import { judge, median, show, spread } from '../figures.mjs'
import { goodAnswer, startModel } from '../flaky-model.mjs'
import { chain, toWorkflow } from '../graphs.mjs'
import { fill } from './stored.mjs'

const STORED = 200_000
const TURNS = 5
const PROBE_EVERY_MS = 5

const BLURB = { id: 'blurb', steps: [{ id: 'write', type: 'prompt', config: { prompt: 'Describe kettle-{{ n }}' } }] }

/** Every tenth asks a model. */
function start(service, n) {
  const inputs = { n, note: `Please tell me where order A${n}Z is. It should have come on Monday.` }
  const labels = { team: `team-${n % 7}`, customer: `c${n}` }
  return service.post(`/workflows/${n % 10 === 0 ? 'blurb' : 'flow'}/execute?wait=55000`, { inputs, labels })
}

/** Each with its path, and the least that it must find. */
const READINGS = {
  'A text that one has': ['/executions?q=a12345z', 1],
  'A Greek text that none has': [`/executions?q=${encodeURIComponent('Παραγγελία')}`, 0],
  'A word that only the logs have': ['/executions?q=step', 0],
  'A text that all have': ['/executions?q=monday', 10_000],
  'Never forked, since 2020': ['/executions?forked=false&since=2020-01-01', STORED],
  'Usage by model': ['/usage?groupBy=model', 1],
  'Usage by a label that differs for each': ['/usage?groupBy=label:customer', STORED / 10],
}

/** Gives how long the reading took, and the longest that another request took meanwhile. */
async function measure({ service, ids }, path, least) {
  let [isOver, longestMs] = [false, 0]
  async function probe() {
    for (; !isOver; await sleep(PROBE_EVERY_MS)) {
      const sentAt = performance.now()
      await service.get(`/executions/${ids[1]}`)
      longestMs = Math.max(longestMs, performance.now() - sentAt)
    }
  }
  const probing = probe()
  const sentAt = performance.now()
  const { pagination } = await service.get(path).finally(() => (isOver = true))
  const tookMs = performance.now() - sentAt
  await probing
  assert.ok(pagination.total >= least)
  return { tookMs, longestMs }
}

export async function run() {
  const model = await startModel(goodAnswer)
  const providers = { local: { type: 'openai-compatible', baseUrl: model.url } }
  const settings = { providers, defaultModel: 'local/scripted' }
  const filled = await fill(STORED, { settings, workflows: [toWorkflow('flow', chain(2)), BLURB], start })
  model.stop()
  // The first reading of an execution links its workflow, which is no wait for a search.
  await filled.service.get(`/executions/${filled.ids[1]}`)

  console.log('Searching 200,000 executions')
  for (const [name, [path, least]] of Object.entries(READINGS)) {
    const turns = []
    while (turns.length < TURNS) turns.push(await measure(filled, path, least))
    const [took, longest] = [turns.map(({ tookMs }) => tookMs), turns.map(({ longestMs }) => longestMs)]
    show(name, `${spread(took)} ms; another request ${spread(longest)} ms at most`)
    judge(`${name}: ms`, median(took), { atMost: 2000 })
    judge(`${name}: ms for another`, median(longest), { atMost: 100 })
  }
  await filled.service.stop()
}
