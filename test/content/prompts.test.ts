import t from 'tap'
import type { Execution } from '#src/executions/schema.js'
import { dataOf, freshId, type Json, refusalOf } from '../support/api.js'
import { startService } from '../support/service.js'
import { resultsOf, says, stepOf, value } from '../support/steps.js'
import { startWorld } from '../support/world.js'

const world = await startWorld(t)
const api = await startService(t, world.settings)

async function addEnvelope(content: string): Promise<string> {
  const id = freshId('envelope')
  dataOf(await api.post('/envelopes', { envelope: { metadata: { id }, sections: { user: { content } } } }))
  return id
}

const execute = (promptId: string, request: Json = {}) =>
  api.post<Execution>(`/prompts/${promptId}/execute?wait=9000`, {
    executionOptions: { model: world.actor().model },
    ...request,
  })

t.test('a prompt binds its arguments', async (t) => {
  const promptId = await api.addPrompt({
    template: '{{ who }}|{{ mood }}|{{ times }}',
    arguments: [{ name: 'who', required: true }, { name: 'mood' }, { name: 'times', type: 'integer', default: 2 }],
  })
  const render = (inputs: Json) => api.post(`/prompts/${promptId}/render`, { inputs })
  t.hasStrict(await render({ who: 'you', mod: 1 }), {
    data: { messages: [{ role: 'user', content: 'you||2' }], tokenCount: 3 },
    meta: { warnings: ['The input "mod" is not a declared argument. Did you mean "mood"?'] },
  })
  t.match(refusalOf(await render({ times: '2' })), /\/inputs\/who .*required.*\/inputs\/times .*integer/)
  t.match((await api.run([stepOf('prompt', 'a', { promptId })])).error, {
    kind: 'template_error',
    message: /"who" is required/,
  })
})

t.test("a prompt's own gates, schema and envelope apply in a step", async (t) => {
  const model = world.actor('{"drink": "milk"}', '{"drink": "tea"}')
  const gates = [await api.addGate([says('tea')], { failureAction: 'retry' })]
  const promptId = await api.addPrompt({
    template: 'Choose.',
    model: model.model,
    gates,
    responseSchema: { type: 'object' },
    envelopeId: await addEnvelope('U {{ prompt }}'),
  })
  t.strictSame(
    [resultsOf(await api.run([stepOf('prompt', 'a', { promptId })])), model.asked[0]],
    [{ a: { drink: 'tea' } }, 'U Choose.'],
  )
})

t.test('a prompt runs as itself, its chain or its workflow', async (t) => {
  const link = await api.addPrompt({ id: 'a.link', template: 'Link' })
  const chainSteps = [{ promptId: link, stepName: 'One' }, { promptId: link }]
  const chain = await api.addPrompt({ id: 'chain', template: 'Alone', chainSteps })
  const both = await api.addPrompt({
    template: 'Alone',
    chainSteps,
    workflowId: await api.addWorkflow([value('flow', 1)]),
  })
  const { definition } = dataOf(await api.post(`/prompts/${chain}/migrate`))
  t.hasStrict(definition, {
    id: 'chain-workflow',
    steps: [
      { id: 'a-link', name: 'One', dependencies: [], config: { history: true } },
      { id: 'a-link-2', dependencies: ['a-link'], retries: 1 },
    ],
  })
  t.equal((await api.post('/workflows', { definition })).status, 201)

  const ends = await Promise.all([
    execute(link),
    execute(chain),
    execute(chain, { executionMode: 'template' }),
    execute(both),
    execute(both, { executionMode: 'chain' }),
  ])
  t.strictSame(
    ends.map((reply) => dataOf(reply).finalResult),
    [{ 'a-link': 'Link' }, { 'a-link-2': 'Link' }, { chain: 'Alone' }, { flow: 1 }, { 'a-link-2': 'Link' }],
  )
  t.match(refusalOf(await execute(link, { executionMode: 'workflow' })), /^400 .*needs `workflowId`/)
})

t.test('executing a prompt sends what rendering it shows', async (t) => {
  const promptId = await api.addPrompt({
    template: '{{ steps | join: "+" }}|{{ previous }}|{{ execution }}|{{ inputs.tone }}',
    arguments: [
      { name: 'steps', type: 'array' },
      { name: 'previous' },
      { name: 'execution' },
      { name: 'tone', default: 'dry' },
    ],
  })
  const request = { inputs: { steps: ['mix', 'bake'], previous: 'soup' } }
  const content = 'mix+bake|soup||dry'
  t.hasStrict(dataOf(await api.post(`/prompts/${promptId}/render`, request)), { messages: [{ content }] })
  t.strictSame(dataOf(await execute(promptId, request)).finalResult, { [promptId]: content })
})

t.test('a workflow that is not registered is a 400 when the prompt is executed', async (t) => {
  const promptId = await api.addPrompt({ template: 'x', workflowId: 'later' })
  t.match(refusalOf(await execute(promptId)), /^400 .*workflow "later" is not registered/)
})

t.test('an envelope with no place for the template is warned of', async (t) => {
  async function warningsWith(section: string): Promise<string[] | undefined> {
    const definition = { id: 'wrapped', template: 'x', envelopeId: await addEnvelope(section) }
    return (await api.post('/prompts/validate', { definition })).meta.warnings
  }
  t.match(await warningsWith('{{ content }}'), [/envelopeId: .*the template is not sent/])
  t.equal(await warningsWith('{{ prompt }}'), undefined)
})
