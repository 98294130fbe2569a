import t from 'tap'
import { mapValues } from '#src/kernel/json.js'
import type { Step } from '#src/workflows/step-schemas.js'
import { importLibrary, matchNotes, serveImport } from '../support/imports.js'
import { resultsOf } from '../support/steps.js'
import { startWorld } from '../support/world.js'

const world = await startWorld(t)
const echoing = { ...world.settings, defaultModel: world.actor().model }

t.test('settings carry over, and a model goes with its provider', async (t) => {
  const imported = importLibrary({
    'brew.yaml': `name: brew
version: 2.10
tags: [tea]
config:
  defaults: { provider: local, model: small, temperature: 0, max_tokens: 50, timeout: 1m30s }
  error_handling: { on_failure: continue, max_retries: 4 }
steps:
  - { name: warm up, prompt: A, model: large, servers: [kettle], error_handling: { on_failure: stop } }
  - { name: pour, prompt: B, system_prompt: C, provider: other, timeout: soon, temperature: 9, depends_on: [warm up] }`,
  })
  t.strictSame(imported.definitions['workflow/brew'], {
    id: 'brew',
    name: 'brew',
    version: '2.10',
    defaults: { model: 'local/small', temperature: 0, maxTokens: 50, timeout: 90_000 },
    steps: [
      {
        id: 'warm-up',
        name: 'warm up',
        type: 'prompt',
        config: { prompt: 'A', model: 'local/large', tools: ['kettle'] },
        retries: 4,
      },
      { id: 'pour', type: 'prompt', config: { system: 'C', prompt: 'B' }, retries: 4, onError: 'continue' },
    ],
    result: '{{ steps.pour.result }}',
    metadata: { tags: ['tea'] },
  })
  matchNotes(t, imported, [
    /:9: Left out: the provider "other"/,
    /:9: Left out: "temperature"/,
    /:9: Left out: the timeout "soon"/,
  ])
})

t.test('a template branches, fans out, loops and transforms', async (t) => {
  const imported = importLibrary({
    'sort.yaml': `name: sort
config:
  variables: { limit: [a, b] }
steps:
  - { name: read, prompt: "{{input_data.parcel}}", output: parcel }
  - { name: heavy, condition: "{{parcel.kilos}} > {{limit | length}} AND {{parcel.to}} == Oslo", prompt: Lorry, output: way }
  - { name: light, condition: "'{{parcel.to}}' not contains 'Os'", prompt: Bike, output: way }
  - name: labels
    parallel:
      - { name: front, prompt: "{{way}} to {{parcel.to}}{{parcel.lost}}{{execution.time}}" }
      - { name: back, prompt: "{{front}}Back" }
    aggregate: merge
  - name: big
    transform:
      input: "{{parcel.goods}}"
      operations: [{ type: filter, condition: "size >= 2" }, { type: sort }, { type: filter, condition: "name != 'mat'" }]
  - { name: each, for_each: big, item_name: good, prompt: "{{index}}/{{big | length}} {{good.name}}" }
  - { name: end, condition: "len(each)", prompt: "{{each | join('+')}} {{back}}" }`,
  })
  const goods = [{ name: 'pin' }, { name: 'bed', size: 3 }, { name: 'mat', size: 2 }, { name: 'rug', size: '2' }]
  const api = await serveImport(t, imported, echoing)
  const content = JSON.stringify({ parcel: { to: 'Oslo', kilos: '40', goods } })
  t.hasStrict(resultsOf(await api.execute('sort', { inputs: { content } })), {
    heavy: 'Lorry',
    light: null,
    labels: 'Lorry to Oslo\n\nBack',
    end: '0/2 bed+1/2 rug Back',
  })
  matchNotes(t, imported, [
    /:16: Left out: the operation "sort"/,
    /:18: Left out: "condition" .* runs whatever the case/,
  ])
})

t.test('an answer and an input are ordered as numbers', async (t) => {
  const imported = importLibrary({
    'mark.yaml': `name: mark
config: { variables: { least: 7 } }
steps:
  - { name: score, prompt: "{{stdin}}" }
  - { name: pass, condition: "score >= least", prompt: Passed }`,
  })
  const api = await serveImport(t, imported, echoing)
  const verdicts = []
  for (const inputs of [{ content: '10' }, { content: '10', least: '9' }, { content: '6.5' }, { content: 'none' }])
    verdicts.push(resultsOf(await api.execute('mark', { inputs })).pass)
  t.strictSame(verdicts, ['Passed', 'Passed', null, null])
})

t.test('a workflow waits for what it needs or reads, and goes on without what is left out', async (t) => {
  const imported = importLibrary({
    'flow.yaml': `$schema: workflow/v2.0
name: flow
env: { LOUD: 0 }
steps:
  - { name: early, run: "{{step.late-one}} {{early}}", needs: [nobody] }
  - { name: late-one, run: "Late{{early}}" }
  - { name: search, needs: [early], rag: { query: x } }
  - { name: files, loop: { mode: iterate, workflow: flow, items: "file:///list.json" } }
  - { name: shout, if: "{{env.LOUD}}", run: LOUD }
  - { name: maybe, if: "{% if input %}true{% else %}false{% endif %}", run: Given }
  - name: vote
    needs: [search, shout]
    consensus: { prompt: "[{{search}}{{shout}}]", executions: [{ temperature: 0 }, { temperature: 1 }] }`,
  })
  const steps = imported.definitions['workflow/flow']?.steps as Step[]
  t.hasStrict(
    mapValues(Object.fromEntries(steps.map((step) => [step.id, step])), ({ dependencies }) => dependencies?.join()),
    { early: 'late-one', 'late-one': '', 'vote-1': 'shout,early', vote: 'vote-1,vote-2' },
  )
  const api = await serveImport(t, imported, echoing)
  const quiet = await api.execute('flow', { inputs: {} })
  t.hasStrict(resultsOf(quiet), { early: 'Late', shout: null, maybe: null })
  t.strictSame(quiet.finalResult, ['[]', '[]'])
  t.hasStrict(resultsOf(await api.execute('flow', { inputs: { LOUD: 'yes', content: 'x' } })), {
    shout: 'LOUD',
    maybe: 'Given',
  })
  matchNotes(t, imported, [
    /:5: .* needs "nobody"/,
    /:7: Left out: the step "search".*"rag"/,
    /:8: Left out: the step "files".*"file:/,
  ])
})

t.test('a loop ends at YES, or completes when its rounds are used up', async (t) => {
  const judge = world.actor('No. It would be yes with more eyes.', '**Yes**', 'NO')
  const imported = importLibrary({
    'lib/add-one.yaml': 'name: grow\nsteps: [{ name: add, run: "{{input}}{{loop.iteration}}{{item}}" }]',
    'main.yaml': `name: main
execution: { provider: local, model: ${judge.name} }
steps:
  - { name: tell, needs: [polish], template: { name: grow, with: { input: "{{polish}} after {{loop.iteration}}" } } }
loops:
  - { name: polish, workflow: lib/add-one, with: { input: "{{loop.last.output}}+" }, until: "It suits {{input}}", max_iterations: 3 }
steps:
  - { name: all, loop: { mode: iterate, workflow: grow, items: [a, b, c], max_iterations: 2, with: { input: "{{tell}} " } } }`,
  })
  const api = await serveImport(t, imported, echoing)
  const run = async (): Promise<unknown> => (await api.execute('main', { inputs: { content: 'me' } })).finalResult
  t.strictSame(await run(), ['+1+2 after 2 1a', '+1+2 after 2 2b'])
  t.match(judge.asked[1], /It suits me[^]*\+1\+2$/)
  t.match(await run(), ['+1+2+3 after 3 1a'])
  matchNotes(t, imported, [/^main.yaml:7: "steps" is written twice/])
})

t.test('of two files with one name, a caller means the one beside it', async (t) => {
  const leaf = (word: string): string => `name: validate\nsteps: [{ name: say, prompt: "${word} {{stdin}}" }]`
  const imported = importLibrary({
    'a/leaf.yaml': leaf('A'),
    'b/leaf.yaml': leaf('B'),
    'b/root.yaml': 'name: root\nsteps: [{ name: call, template: validate }]',
  })
  t.strictSame(Object.keys(imported.definitions), ['workflow/validate-2', 'workflow/validate-3', 'workflow/root'])
  const api = await serveImport(t, imported, echoing)
  t.equal((await api.execute('root', { inputs: { content: 'side' } })).finalResult, 'B side')
})
