import fc from 'fast-check'
import t from 'tap'
import { adapt } from '#src/envelopes/adapt.js'
import type { Adaptation, Envelope } from '#src/envelopes/schema.js'
import { countContentTokens, loadTokenizer } from '#src/text/tokens.js'
import { dataOf, freshId, type Json, refusalOf } from '../support/api.js'
import { startService } from '../support/service.js'
import { stepOf } from '../support/steps.js'
import { startWorld } from '../support/world.js'

const world = await startWorld(t)
const api = await startService(t, world.settings)

const tryEnvelope = (sections: Json, more: Json = {}, metadata: Json = {}) =>
  api.post('/envelopes', { envelope: { metadata: { id: freshId('envelope'), ...metadata }, sections, ...more } })
const addEnvelope = async (...parts: Parameters<typeof tryEnvelope>): Promise<string> =>
  dataOf(await tryEnvelope(...parts)).envelopeId as string
const SECTIONS = {
  system: { content: 'S' },
  workflow: { content: 'W', metadata: { visibility: 'hidden_from_user' } },
  user: { content: 'U {{ prompt }}' },
}

t.test('each runtime places the system section its own way', async (t) => {
  const path = `/envelopes/${await addEnvelope(SECTIONS, {}, { runtime: 'desktop' })}/render`
  async function render(body: Json, headers?: Record<string, string>): Promise<unknown[]> {
    const { runtime, finalContent, hiddenContent, messages } = dataOf(
      await api.post<Adaptation>(path, { variables: { prompt: '{{ x }}' }, ...body }, headers),
    )
    return [runtime, finalContent, hiddenContent, ...messages.map(({ role, content }) => `${role}: ${content}`)]
  }
  t.strictSame(await render({}), [
    'desktop',
    'U {{ x }}',
    'S\n\n[Workflow Context] W',
    'user: S\n\n[Workflow Context] W\n\nU {{ x }}',
  ])
  t.strictSame(await render({}, { 'x-runtime': 'server' }), [
    'server',
    'U {{ x }}',
    'S',
    'system: S',
    'user: U {{ x }}',
  ])
  t.strictSame(await render({ runtime: 'cli' }, { 'x-runtime': 'server' }), [
    'cli',
    '[System] S\n\nU {{ x }}',
    '[Workflow Context] W',
    'system: S',
    'user: [Workflow Context] W\n\nU {{ x }}',
  ])
  t.match(refusalOf(await api.post(path)), /^400 .*"prompt" is not defined/)
})

t.test('creating one checks every adapter', async (t) => {
  t.match(
    refusalOf(await tryEnvelope(SECTIONS, { adapters: { cli: { includeSections: ['usr'] } } })),
    /adapters\/cli\/includeSections\/0 .*Did you mean "user"/,
  )
  const cramped = await tryEnvelope(
    { ...SECTIONS, notes: { content: 'N', metadata: { priorty: 'low' } } },
    { adapters: { cli: { contextWindow: 2 } } },
    { runtme: 'cli' },
  )
  t.strictSame(Object.keys(cramped.data.processedSections as Json), ['desktop', 'cli', 'server'])
  t.strictSame(cramped.data.validationResults, {
    sectionConsistency: false,
    adapterCompatibility: false,
    tokenLimits: 'exceeded',
  })
  t.match(cramped.meta.warnings, [
    /notes: No adapter/,
    /contextWindow of 2/,
    /Did you mean "runtime"/,
    /Did you mean "priority"/,
  ])
  t.match(
    refusalOf(
      await api.post(`/envelopes/${String(cramped.data.envelopeId)}/render`, {
        runtime: 'cli',
        variables: { prompt: 'x' },
      }),
    ),
    /^400 .*take \d+ tokens.*contextWindow of 2/,
  )
})

t.test(
  'trimming never passes the window, never cuts a fixed section, and takes the lowest priority first',
  async (t) => {
    await loadTokenizer()
    const priorities = ['low', 'medium', 'high'] as const
    const text = fc
      .array(fc.constantFrom('word ', 'Überraschung', '。雨', '👩‍👩‍👧', '\n\n', '12345'), {
        minLength: 1,
        maxLength: 120,
        size: 'max',
      })
      .map((parts) => `x${parts.join('')}`)
    const section = fc.record({
      content: text,
      metadata: fc.record({ adaptable: fc.boolean(), priority: fc.constantFrom(...priorities) }),
    })
    const property = fc.property(
      fc.record({ system: section, workflow: section, user: section }),
      fc.integer({ min: 1, max: 600 }),
      fc.constantFrom('desktop', 'cli'),
      (sections, contextWindow, runtime) => {
        const envelope: Envelope = { metadata: { id: 'e' }, sections, adapters: { [runtime]: { contextWindow } } }
        const { messages, tokenCount, tokenLimits, trimmed } = adapt(envelope, runtime, (content) => content)
        const sent = messages.map(({ content }) => content).join()
        const all = Object.entries(sections).map(([name, { content, metadata }]) => ({
          isCut: trimmed.includes(name),
          content,
          rank: priorities.indexOf(metadata.priority),
          ...metadata,
        }))
        const isWhole = all.every(({ isCut, adaptable, content }) => (isCut ? adaptable : sent.includes(content)))
        const isInOrder = all.every(
          (cut) => !cut.isCut || all.every((other) => !other.adaptable || other.rank >= cut.rank || other.isCut),
        )
        const fits =
          tokenLimits === 'exceeded'
            ? all.every(({ isCut, adaptable }) => isCut === adaptable)
            : tokenCount <= contextWindow
        return isWhole && isInOrder && fits && sent.isWellFormed() && tokenCount === countContentTokens(messages)
      },
    )
    t.doesNotThrow(() => fc.assert(property, { seed: 5, numRuns: 200 }))
  },
)

t.test("a step's envelope gets its prompt, and its system text", async (t) => {
  const model = world.actor()
  const envelopeId = await addEnvelope(SECTIONS)
  await api.run(
    [
      stepOf('prompt', 'a', { model: model.model, envelopeId, prompt: 'P', system: 'Own' }),
      stepOf('prompt', 'b', { model: model.model, envelopeId }),
    ],
    { prompt: 'input' },
  )
  t.strictSame(
    model.visits.map(({ messages }) => messages.map(({ content }) => content)),
    [
      ['S\n\nOwn', 'U P'],
      ['S', 'U input'],
    ],
  )
  t.match(
    (
      await api.tryWorkflow([
        stepOf('prompt', 'a', { prompt: 'P', envelopeId: await addEnvelope({ user: { content: 'U' } }) }),
      ])
    ).meta.warnings,
    [/prompt is not sent/],
  )
})
