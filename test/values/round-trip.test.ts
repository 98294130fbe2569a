// Arbitrary JSON comes back with every digit and character, by each way in.
import assert from 'node:assert/strict'
import fc from 'fast-check'
import t from 'tap'
import type { Execution } from '#src/executions/schema.js'
import { dataOf } from '../support/api.js'
import { startService } from '../support/service.js'
import { ask, resultsOf, stepOf, value } from '../support/steps.js'
import { nodeServer } from '../support/tools.js'
import { sending, startWire } from '../support/wire.js'
import { startWorld } from '../support/world.js'

/** A value as it is written, and as it must arrive. */
interface Sample {
  json: string
  expected: unknown
}

const asItIs = (expected: unknown): Sample => ({ json: JSON.stringify(expected), expected })
const AWKWARD = [
  '"',
  '\\',
  '\r\n',
  '\0',
  '\ud800',
  '\ufeff',
  'e\u0301',
  '{{ x }}',
  '</think>',
  '```',
  ':12345678901234567890',
]
const text = fc.string({ unit: fc.oneof(fc.constantFrom(...AWKWARD), fc.string({ unit: 'binary', maxLength: 2 })) })
const whole = fc.oneof(fc.bigInt(), fc.bigInt(2n ** 53n - 2n, 2n ** 53n + 2n), fc.bigInt(-(2n ** 64n), 2n ** 64n))
const double = fc.double({ noNaN: true, noDefaultInfinity: true }).filter((each) => !Object.is(each, -0))

const { sample } = fc.letrec<{ sample: Sample }>((tie) => ({
  sample: fc.oneof(
    { maxDepth: 3 },
    fc.oneof(text, fc.boolean(), fc.constant(null)).map(asItIs),
    whole.map((each) => ({ json: `${each}`, expected: Number.isSafeInteger(Number(each)) ? Number(each) : `${each}` })),
    double.map((each) => ({ json: each.toExponential(), expected: each })),
    fc.array(tie('sample'), { maxLength: 5 }).map((items) => ({
      json: `[${items.map(({ json }) => json).join(', ')}]`,
      expected: items.map(({ expected }) => expected),
    })),
    fc
      .uniqueArray(fc.tuple(fc.oneof(text, fc.constantFrom('constructor', 'size', 'toJSON')), tie('sample')), {
        selector: ([key]) => key,
        maxLength: 5,
      })
      .map((members) => ({
        json: `{${members.map(([key, { json }]) => `${JSON.stringify(key)}:${json}`).join()}}`,
        expected: Object.fromEntries(members.map(([key, { expected }]) => [key, expected])),
      })),
  ),
}))

t.test('through an input, a signal, a reply, a tool and a model', async (t) => {
  const [world, wire] = [await startWorld(t), await startWire(t)]
  const api = await startService(t, {
    providers: world.settings.providers,
    services: { web: { baseUrl: wire.url } },
    mcpServers: { echo: nodeServer('test/support/echo-tools.mjs', 'stdio') },
  })
  let written = ''
  const workflowId = await api.addWorkflow([
    value('input', '{{ given }}'),
    stepOf('http', 'reply', { service: 'web' }),
    stepOf('tool', 'tool', {
      server: 'echo',
      tool: 'echo',
      arguments: { result: '{"content":[],"structuredContent":{{ written }} }' },
    }),
    ask(
      'model',
      world.actor(() => written),
      'Say it.',
      { retries: 0 },
      { responseSchema: { type: 'object' } },
    ),
    stepOf('signal', 'signal', { name: 'go' }),
  ])
  let runs = 0
  const keepsAll = async ({ json, expected }: Sample): Promise<void> => {
    written = `{"v":${json}}`
    wire.answers(sending('application/json', written))
    const inputs = `{"inputs":{"given":${written},"written":${JSON.stringify(written)}}}`
    const { executionId } = dataOf(await api.post<Execution>(`/workflows/${workflowId}/execute?wait=30000`, inputs))
    const results = resultsOf(await api.steer(executionId, 'signals/go', written))
    const arrived = { v: expected }
    assert.deepEqual(results, { input: arrived, reply: arrived, tool: arrived, model: arrived, signal: arrived })
    runs++
  }
  await fc.assert(fc.asyncProperty(sample, keepsAll), { seed: 1, numRuns: 100, includeErrorInReport: true })
  t.equal(runs, 100)
})
