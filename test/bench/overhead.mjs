// Times the specification's four limits over HTTP, against a real process: `npm run bench`.
import { readFileSync } from 'node:fs'
import { ANALYSIS_ENVELOPE } from '#src/envelopes/examples.js'
import { packagePath } from '#src/kernel/package.js'
import { BenchService, MACHINE } from './service.mjs'

const service = await new BenchService().launch()
const post = (path, body) => service.post(path, body)

/** After as many rounds again to warm up. */
async function time(name, rounds, work) {
  const times = []
  for (let round = -rounds; round < rounds; round++) {
    const start = performance.now()
    await work(round)
    if (round >= 0) times.push(performance.now() - start)
  }
  times.sort((a, b) => a - b)
  const at = (share) => times[Math.floor(share * (rounds - 1))].toFixed(1).padStart(7)
  console.log(`${name.padEnd(44)} median ${at(0.5)} ms   p95 ${at(0.95)} ms`)
}

async function timeWorkflow(name, rounds, steps, expected) {
  await post('/workflows', { definition: { id: `flow-${expected}`, steps, result: '{{ previous | last }}' } })
  await time(name, rounds, async (round) => {
    const { finalResult } = await post(`/workflows/flow-${expected}/execute?wait=55000`, {
      inputs: { content: [round * 1e5] },
    })
    if (finalResult !== round * 1e5 + expected) throw new Error(`${name} gave ${finalResult}`)
  })
}

const chain = (length) =>
  Array.from({ length }, (_, index) => ({
    id: `s${index}`,
    type: 'transform',
    config: { value: ['{{ previous.first | plus: 1 }}'] },
  }))
const loop = (length) => [
  {
    id: 'all',
    type: 'for_each',
    config: {
      items: `{{ (1..${length}) }}`,
      step: { type: 'transform', config: { value: '{{ content.first | plus: item }}' } },
    },
  },
]

try {
  console.log(MACHINE)
  await timeWorkflow('A chain of 10 transforms', 1000, chain(10), 10)
  for (const length of [500, 5000]) await timeWorkflow(`A chain of ${length}`, 3, chain(length), length)
  for (const length of [1000, 10_000]) await timeWorkflow(`A loop over ${length} items`, 3, loop(length), length)

  const manual = ['workflows', 'gates', 'api']
    .map((page) => readFileSync(packagePath(`docs/${page}.md`), 'utf8'))
    .join('\n')
  const content = manual.repeat(20).slice(0, 100_000)
  const requirements = {
    content_length: { minLength: 1, unit: 'tokens' },
    keyword_presence: { keywords: ['innovation', 'quality gate'] },
    format_validation: { allowedFormats: ['markdown'], structureRules: ['proper_headings', 'has_links'] },
    section_validation: { sections: ['Steps', 'Retries'], ordered: true },
    custom: { expression: "content contains 'absent'" },
    pattern: { mustNotMatch: ['T-\\d+-[A-Z]+'] },
    forbidden_terms: { terms: ['best ever'] },
    json_schema: { schema: { type: 'array', items: { type: 'string' }, uniqueItems: true } },
    sensitive_data: {},
  }
  for (const [type, criteria] of Object.entries(requirements)) {
    await post('/gates', { definition: { id: type, requirements: [{ type, criteria }] } })
    const context = { content: type === 'json_schema' ? content.split('\n') : content }
    await time(`${type} on 100 kB`, 30, () => post(`/gates/${type}/evaluate`, { context }))
  }

  const sections = { ...ANALYSIS_ENVELOPE.sections, user: { content: '{{ content }}', metadata: { adaptable: true } } }
  await post('/envelopes', { envelope: { metadata: { id: 'bench' }, sections } })
  for (const runtime of ['server', 'desktop']) {
    await time(`An envelope on 100 kB, ${runtime === 'server' ? 'whole' : 'trimmed'}`, 30, () =>
      post('/envelopes/bench/render', { runtime, variables: { content } }),
    )
  }
  await post('/templates', { schema: { id: 'bench', fields: [{ name: 'content', type: 'string' }] } })
  await time('A template response on 100 kB', 30, () => post('/templates/bench/generate', { data: { content } }))
} finally {
  await service.stop()
}
