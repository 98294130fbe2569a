// The specification's four limits, as whole requests at the 99th percentile.
import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { ANALYSIS_ENVELOPE } from '../../../dist/envelopes/examples.js'
import { judge, median, quantile, time } from '../figures.mjs'
import { BenchService } from '../service.mjs'

const CLIENTS = 16
const WARM_UP_ROUNDS = 2000
/** One pause holds up every client at once, so the 99th percentile of a few thousand rounds would be their worst moment. */
const ROUNDS = 10_000
const PROSE = readFileSync(new URL('../../../docs/executions.md', import.meta.url), 'utf8')
  .replace(/ {2,}|-{4,}/g, ' ')
  .repeat(3)
const contentOf = (round) => `${round} ${PROSE}`.slice(0, 10_000)

const REQUIREMENTS = {
  content_length: { minLength: 1, unit: 'tokens' },
  keyword_presence: { keywords: ['innovation', 'quality gate'] },
  format_validation: { allowedFormats: ['markdown'], structureRules: ['proper_headings', 'has_links'] },
  section_validation: { sections: ['Steps', 'Retries'], ordered: true },
  custom: { expression: "content contains 'absent'" },
  pattern: { mustNotMatch: ['T-\\d+-[A-Z]+'] },
  count: { of: 'sentences', min: 3 },
  language: { allowed: ['en'] },
  forbidden_terms: { terms: ['best ever'] },
  json_schema: { schema: { type: 'array', items: { type: 'string' }, uniqueItems: true } },
  sensitive_data: {},
  grounded: { kinds: ['numbers', 'quotations', 'citations', 'links'] },
}

function contextOf(type, text) {
  if (type === 'grounded') return { content: text, metadata: { source: text } }
  return { content: type === 'json_schema' ? text.split('\n') : text }
}

/** Ten times the content, and for `grounded` ten times the sources too, may take 13 times as long. */
async function judgeGrowth(service, type) {
  async function millisecondsAt(length) {
    const content = PROSE.repeat(Math.ceil(length / PROSE.length)).slice(0, length)
    const once = () => service.post(`/gates/${type}/evaluate`, { context: contextOf(type, content) })
    await time(3, 1, once)
    return median((await time(9, 1, once)).times)
  }
  const ratio = (await millisecondsAt(1_000_000)) / (await millisecondsAt(100_000))
  judge(`The requirement ${type}, 1 MB over 100 kB`, ratio, { atMost: 13 })
}

export async function run() {
  console.log('Milliseconds at p99, with 16 clients and 10 kB of content')
  const service = await new BenchService().launch()
  async function measure(name, atMost, path, bodyOf, isRight) {
    const once = async (round) =>
      assert.ok(isRight(await service.post(path, bodyOf(contentOf(round))), contentOf(round)), name)
    await time(WARM_UP_ROUNDS, CLIENTS, once)
    judge(name, quantile((await time(ROUNDS, CLIENTS, once)).times, 0.99), { atMost })
  }

  await service.post('/workflows', {
    definition: { id: 'step', steps: [{ id: 'a', type: 'transform', config: { value: '> {{ content }}' } }] },
  })
  await measure(
    'An execution of one step',
    200,
    '/workflows/step/execute?wait=55000',
    (content) => ({ inputs: { content } }),
    ({ finalResult }, content) => finalResult.a === `> ${content}`,
  )

  for (const [type, criteria] of Object.entries(REQUIREMENTS)) {
    await service.post('/gates', { definition: { id: type, requirements: [{ type, criteria }] } })
    const bodyOf = (text) => ({ context: contextOf(type, text) })
    const { passed } = await service.post(`/gates/${type}/evaluate`, bodyOf(contentOf(0)))
    await measure(
      `The requirement ${type}`,
      100,
      `/gates/${type}/evaluate`,
      bodyOf,
      (evaluation) => evaluation.passed === passed,
    )
  }

  const sections = { ...ANALYSIS_ENVELOPE.sections, user: { content: '{{ content }}', metadata: { adaptable: true } } }
  await service.post('/envelopes', { envelope: { metadata: { id: 'bench' }, sections } })
  await measure(
    'An envelope',
    50,
    '/envelopes/bench/render',
    (content) => ({ variables: { content } }),
    ({ finalContent }, content) => finalContent.includes(content.trim()),
  )

  await service.post('/templates', { schema: { id: 'bench', fields: [{ name: 'content', type: 'string' }] } })
  await measure(
    'A template response',
    30,
    '/templates/bench/generate',
    (content) => ({ data: { content } }),
    ({ templateResponse }, content) => templateResponse.placeholders.CONTENT === content,
  )

  console.log('How many times as long ten times the content takes')
  for (const type of ['count', 'language', 'grounded']) await judgeGrowth(service, type)
  await service.stop()
}
