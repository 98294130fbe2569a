import t from 'tap'
import type { Step } from '#src/workflows/step-schemas.js'
import { dataOf } from '../support/api.js'
import { importLibrary, matchNotes, promptFolder, serveImport } from '../support/imports.js'
import { resultsOf } from '../support/steps.js'
import { startWorld } from '../support/world.js'

const world = await startWorld(t)
const echoing = { ...world.settings, defaultModel: world.actor().model }

t.test('a list of 2025 gives prompts, and names what it leaves out', async (t) => {
  const entry = (id: string, more = {}): object => ({ id, file: `${id}.md`, ...more })
  const imported = importLibrary({
    'promptsConfig.json': { imports: ['bake/prompts.json', 'gone.json'] },
    'bake/prompts.json': JSON.stringify(
      {
        prompts: [
          entry('loaf', {
            name: 'Loaf',
            category: 'bake',
            tags: ['oven'],
            arguments: [{ name: 'flour', required: true }],
          }),
          entry('loaf', { file: 'roll.md', gates: ['crisp', { name: 'Golden' }], colour: 'brown' }),
          entry('blank'),
        ],
      },
      null,
      '\t',
    ),
    'bake/loaf.md':
      '# Loaf\n## System Message\nYou bake.\n## User Message Template\n{{flour}}\n## Serving\n{{ slices + 1 }} {{day}}\n## Gate Configuration\nStrict',
    'bake/roll.md': '## User Message Template\nRoll',
    'bake/blank.md': '# Blank',
    'bake/stray.md': '## User Message Template\nStray',
    'old/prompts.json': { prompts: [entry('stale')] },
  })
  t.strictSame(imported.definitions, {
    'prompt/loaf': {
      id: 'loaf',
      name: 'Loaf',
      arguments: [{ name: 'flour', required: true }, { name: 'day' }],
      system: 'You bake.',
      template: '{{ flour }}\n## Serving\n{% raw %}{{ slices + 1 }}{% endraw %} {{ day }}',
      metadata: { category: 'bake', tags: ['oven'] },
    },
    'prompt/loaf-2': { id: 'loaf-2', template: 'Roll', gates: ['crisp'] },
  })
  matchNotes(t, imported, [
    /^bake.loaf.md:7: Kept as text: "{{ slices \+ 1 }}"/,
    /^bake.loaf.md:8: Left out: the section "Gate Configuration"/,
    /^bake.prompts.json:18: "loaf" is taken, so this is imported as "loaf-2"/,
    /:22: The gate "crisp" is not among/,
    /:23: Left out: the inline gate "Golden"/,
    /:27: Left out: "colour"/,
    /:29: Left out: the prompt "blank". "blank.md" has no text/,
    /^bake.stray.md:1: Left out: the whole file/,
    /^old.prompts.json:1: Left out: the whole file/,
    /^promptsConfig.json:1: Left out: the file "gone.json". There is no such file/,
  ])
})

t.test('steps in Markdown hand their answers on, however they are indented', async (t) => {
  const ask = (id: string, more = {}): object => ({ id, file: `${id}.md`, ...more })
  const imported = importLibrary({
    'prompts.json': {
      prompts: [ask('say'), ask('sum'), ask('chain', { arguments: [{ name: 'seed', required: true }] }), ask('prose')],
    },
    'say.md': '## User Message Template\n<{{word}}>',
    'sum.md': '## User Message Template\n{{step1_result}} {{previous_message}} {{sprout}} {{seed}} [{{extra}}]',
    'chain.md': `  ## Chain Steps
1. promptId: say
   inputMapping:
   word: seed
   outputMapping:
   first: sprout
   second: seed
  2. promptId: "say"
      stepName: Again
      inputMapping:
        word: second
3. promptId: sum
inputMapping: {"extra": "absent"}
## Chain Steps
1. promptId: never`,
    'prose.md': '## User Message Template\nAlone\n## Chain Steps\n### First\nAsk around.',
  })
  const api = await serveImport(t, imported, echoing)
  t.strictSame(resultsOf(await api.execute('chain-workflow', { inputs: { seed: 'oak' } })), {
    say: '<oak>',
    'say-2': '<<oak>>',
    sum: '<oak> <<oak>> <oak> oak []',
  })
  t.equal(imported.definitions['prompt/prose']?.template, 'Alone')
  matchNotes(t, imported, [/^chain.md:14: Left out: the section "Chain Steps"/, /^prose.md:4: .*"### First"/])
})

t.test('a current chain finds its own steps first, and fits answers to their types', async (t) => {
  const imported = importLibrary({
    ...promptFolder('other/list', 'The wrong one'),
    ...promptFolder('trips/walk/list', '["{{ place }}", "{{ steps }}"]'),
    ...promptFolder(
      'trips/walk/count',
      '{{ stops | length }} in {{ days }}',
      'arguments: [{ name: stops, type: array, required: true }, { name: days, type: number, defaultValue: "2" }]',
    ),
    ...promptFolder(
      'trips/walk',
      'Its own words',
      `version: 1.10
arguments: [{ name: place, required: true }, { name: steps, defaultValue: many }, { name: days, type: number }]
chainSteps: [{ promptId: list }, { promptId: walk/count }]`,
    ),
  })
  t.hasStrict(imported.definitions['workflow/walk-workflow'], {
    version: '1.10',
    metadata: { category: 'trips' },
    steps: [{ config: { promptId: 'walk-list', history: true } }, { config: { promptId: 'walk-count' } }],
  })
  const api = await serveImport(t, imported, echoing)
  t.strictSame(resultsOf(await api.execute('walk-workflow', { inputs: { place: 'Fell' } })), {
    'walk-list': '["Fell", "many"]',
    'walk-count': '2 in 2',
  })
  matchNotes(t, imported, [/walk.message.md:1: Left out: the own text of the chain "walk"/])
})

t.test('a reference is inlined with its defaults, unless it leads in a circle or grows without bound', async (t) => {
  const doubling = Array.from({ length: 12 }, (_each, n) =>
    promptFolder(`deep/d${n}`, n === 0 ? 'x'.repeat(5000) : `{{ref:d${n - 1}}}{{ref:d${n - 1}}}`),
  )
  const imported = importLibrary({
    ...promptFolder('a/greet', 'Hi {{who}}', 'arguments: [{ name: who, required: true, defaultValue: you }]'),
    ...promptFolder('a/letter', '{{ref:greet}}! {{ ref:letter }}'),
  })
  const api = await serveImport(t, imported)
  t.match(dataOf(await api.post('/prompts/letter/render', { inputs: {} })).messages, [
    { content: 'Hi you! {{ ref:letter }}' },
  ])
  matchNotes(t, imported, [/would include itself/])
  matchNotes(t, importLibrary(Object.assign({}, ...doubling)), [
    /d11.prompt.yaml:1: Left out. With its references inlined/,
  ])
})

t.test('a gate is its judge, with checks that only give hints', async (t) => {
  const imported = importLibrary({
    'gates/tidy/gate.yaml': `id: tidy
guidanceFile: guidance.md
pass_criteria:
  - { type: inline_guidance, min_length: 40, required_patterns: [Dear], forbidden_patterns: [asap] }
  - { type: pattern_check, regex_patterns: ['^Yours', '(?<=a)b'] }
retry_config: { max_attempts: 3 }`,
    'gates/tidy/guidance.md': 'No {{ braces }} are left.',
    'gates/soft/gate.yaml': 'guidance: Be kind.\nenforcementMode: advisory',
    'gates/tests/gate.yaml': 'id: tests\npass_criteria: [{ type: shell_verify, shell_command: make }]',
    'styles/terse/style.yaml': 'id: terse\nguidance: Be short.',
    ...promptFolder('a/note', 'Write'),
    ...promptFolder(
      'a/both',
      '',
      'gateConfiguration: { include: [tidy] }\nchainSteps: [{ promptId: note }, { promptId: note }]',
    ),
  })
  t.hasStrict(imported.definitions, {
    'gate/tidy': { failureAction: 'retry', retryPolicy: { maxRetries: 2 } },
    'gate/soft': { failureAction: 'warn' },
  })
  const steps = imported.definitions['workflow/both-workflow']?.steps as Step[]
  t.strictSame(
    steps.map(({ gates }) => gates),
    [undefined, ['tidy']],
  )
  matchNotes(t, imported, [
    /^gates.tests.gate.yaml:1: Left out: the gate "tests". It has "shell_verify"/,
    /^gates.tidy.gate.yaml:5: Left out of the rubric: the criterion "pattern_check"/,
    /^gates.tidy.gate.yaml:5: Left out: the check for "\(\?<=a\)b"/,
    /^styles.terse.style.yaml:1: Left out: the whole file/,
  ])

  const judge = world.actor('{"score": 1, "reason": "Fine"}')
  const api = await serveImport(t, imported, { ...world.settings, defaultModel: judge.model })
  const { passed, requirements } = await api.evaluate('tidy', 'Reply asap')
  t.equal(passed, true)
  t.strictSame(
    requirements.filter((each) => !each.passed).map(({ requirementId }) => requirementId),
    ['content_length', 'keyword_presence', 'forbidden_terms', 'pattern'],
  )
  t.match(JSON.stringify(judge.visits[0]?.messages), /No {{ braces }} are left.*at least 40 characters/)
})
