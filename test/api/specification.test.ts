// The specification's eight calls, and every example that Swagger UI offers.
import { readFileSync } from 'node:fs'
import { encode } from 'gpt-tokenizer/encoding/o200k_base'
import t from 'tap'
import { ANALYSIS_ENVELOPE } from '#src/envelopes/examples.js'
import type { Execution } from '#src/executions/schema.js'
import { CONTENT_QUALITY_GATE, SAMPLE_CONTEXT } from '#src/gates/examples.js'
import { packagePath } from '#src/kernel/package.js'
import { CONTENT_ANALYSIS_SCHEMA, SAMPLE_GENERATION } from '#src/templates/examples.js'
import { CONTENT_ANALYSIS_FLOW, SAMPLE_EXECUTION } from '#src/workflows/examples.js'
import { dataOf } from '../support/api.js'
import { OPENAPI } from '../support/contract.js'
import { startService } from '../support/service.js'
import { ask, resultsOf, says, value } from '../support/steps.js'
import { nodeServer } from '../support/tools.js'
import { addSuite } from '../support/suites.js'
import { gateway, silence, startWorld } from '../support/world.js'

const ANSWER = 'It praises innovation and efficiency at some length, and holds that quality follows from both of them.'

t.test('the eight calls, in order, on a new install', async (t) => {
  const world = await startWorld(t)
  const answer = gateway<string>()
  const model = world.actor(() => answer.opened)
  const api = await startService(t, { ...world.settings, defaultModel: model.model })

  const created = await api.post('/workflows', { definition: CONTENT_ANALYSIS_FLOW })
  const executionPlan = {
    topologicalOrder: ['extract-content', 'analyze-sentiment', 'quality-gate'],
    parallelGroups: [],
    estimatedDuration: 55_000,
  }
  t.hasStrict(created, { status: 201, data: { workflowId: 'content-analysis-flow', revision: 1, executionPlan } })
  t.equal(created.meta.warnings, undefined, 'all that it names is shipped')

  const started = await api.post<Execution>('/workflows/content-analysis-flow/execute', SAMPLE_EXECUTION)
  t.hasStrict(started, {
    status: 202,
    data: {
      status: 'running',
      currentStep: 'extract-content',
      progress: { completedSteps: 0, totalSteps: 3, percentage: 0 },
    },
  })
  t.equal(Date.parse(started.data.estimatedCompletion ?? '') - Date.parse(started.data.startTime), 55_000)

  answer.open(ANSWER)
  const ended = dataOf(
    await api.get<Execution>(`/workflows/content-analysis-flow/executions/${started.data.executionId}?wait=30000`),
  )
  t.hasStrict(ended, {
    status: 'completed',
    progress: { percentage: 100 },
    usage: { inputTokens: 14, outputTokens: 6 },
  })
  t.strictSame(ended.finalResult, { 'extract-content': ANSWER, 'analyze-sentiment': ANSWER })
  t.equal(resultsOf(ended)['quality-gate'], 'The gate "content-quality-gate" passed, with a score of 1.')
  t.strictSame(Object.keys(ended.stepResults['quality-gate']?.gateResults ?? {}), [
    'content_length',
    'keyword_presence',
    'format_validation',
  ])
  t.match(model.asked, [/User-provided content to analyze/, new RegExp(ANSWER)])

  const registered = await api.post('/gates', { definition: CONTENT_QUALITY_GATE })
  t.hasStrict(
    registered,
    { status: 200, data: { revision: 1, validationSchema: { version: '1.0', requirementsCount: 3, totalWeight: 1 } } },
    'the shipped gate is the same',
  )

  const evaluation = await api.evaluate('content-quality-gate', SAMPLE_CONTEXT.content, SAMPLE_CONTEXT.metadata)
  t.hasStrict(evaluation, { passed: false, overallScore: 0.874, nextActions: ['retry_with_hints'] })
  t.strictSame(evaluation.hints, ['Add at least 42 characters: it has 58, and needs 100 or more.'])

  const { system, workflow, user } = ANALYSIS_ENVELOPE.sections
  t.hasStrict(dataOf(await api.post('/envelopes', { envelope: ANALYSIS_ENVELOPE })), {
    processedSections: {
      desktop: {
        finalContent: `[Workflow Context] ${workflow?.content}\n\n${user?.content}`,
        hiddenContent: system?.content,
        tokenCount: encode(`${system?.content}\n\n[Workflow Context] ${workflow?.content}\n\n${user?.content}`).length,
      },
      cli: undefined,
    },
    validationResults: { sectionConsistency: true, adapterCompatibility: true, tokenLimits: 'within_bounds' },
  })

  t.hasStrict(dataOf(await api.post('/templates/schemas', { schema: CONTENT_ANALYSIS_SCHEMA })), {
    version: '1.2.0',
    validationResult: { valid: true, fieldCount: 5, requiredFields: 3, optionalFields: 2 },
  })
  t.hasStrict(
    dataOf(await api.post('/templates/content-analysis-response-v1/generate', SAMPLE_GENERATION)).templateResponse,
    {
      template: { key_themes: '{{KEY_THEMES}}' },
      placeholders: { SENTIMENT_SCORE: 0.82 },
      metadata: {
        fieldValidation: {
          analysis_summary: { valid: true, length: 121 },
          sentiment_score: { range: 'within_bounds' },
          key_themes: { count: 4 },
          confidence_metrics: { complete: true },
        },
      },
    },
  )
})

t.test("each operation's example works, from the top down", async (t) => {
  const api = await startService(t)
  // The examples of /chat and /tools need something to call.
  const world = await startWorld(t)
  const files = nodeServer('node_modules/@modelcontextprotocol/server-filesystem/dist/index.js', api.folder)
  const equipped = await startService(t, {
    ...world.settings,
    defaultModel: world.actor().model,
    mcpServers: { files },
  })
  // A hook's example needs a signature, and docs.test.ts runs one that has it. test/drop-in runs those in OpenAI's format.
  const operations = api.app?.operations.filter(({ verify, bareError }) => !verify && !bareError) ?? []
  const ids: Record<string, string | undefined> = {}
  // Only an escalation has a correction to try.
  const gates = [await api.addGate([says('innovation')], { failureAction: 'escalate' })]
  const [escalation] = (await api.run([value('draft', 'A text.', { gates })])).tasks
  await api.addWorkflow([value('a', 1)], { id: 'digest', triggers: [{ id: 'morning', cron: '0 7 * * *' }] })
  // The example's suite tests a gate, and only one of a workflow can take an execution.
  const tested = await api.run([value('a', 1)])
  const suiteId = await addSuite(api, { workflowId: tested.workflowId, cases: [{}] })
  // Only a run that has not ended can be cancelled.
  const endless = await equipped.addWorkflow([ask('a', world.actor(silence), 'Hi')])
  const running = await equipped.post<{ runId: string }>(
    `/suites/${await addSuite(equipped, { workflowId: endless, cases: [{}] })}/run`,
    {},
  )
  const ownIds: Record<string, typeof ids> = {
    try_correction: { taskId: escalation?.taskId },
    add_suite_case: { suiteId },
    cancel_suite_run: running.data,
  }
  // A fork needs an ended execution, and erasing ends the list.
  const last = ['plan_fork', 'fork_execution', 'delete_execution']
  for (const { name, method, path, tag, example, replies } of operations.toSorted(
    (a, b) => last.indexOf(a.name) - last.indexOf(b.name),
  )) {
    const known = ownIds[name] ?? ids
    const url = path.replace(
      /\{(\w+)\}/g,
      (_match, key: string) => (key in known ? known[key] : example.params?.[key]) ?? '',
    )
    if (typeof replies === 'object') {
      t.equal((await fetch(api.url + url)).status, 200, name)
      continue
    }
    const service = tag === 'Models and tools' || name === 'cancel_suite_run' ? equipped : api
    const body = name === 'add_suite_case' ? { executionId: tested.executionId } : example.body
    const reply = await service.send<{ keyId: string; executionId: string; runId: string }>(method, url, body)
    t.ok(reply.status < 300, name, { reply })
    if (name === 'create_key') ids.keyId = reply.data.keyId
    if (name === 'run_suite') ids.runId = reply.data.runId
    // Only a run that has passed can be released.
    if (name === 'get_suite_run') await api.get(`${url}?wait=30000`)
    if (name !== 'execute_workflow') continue
    const { executionId, tasks } = await api.rested(reply.data.executionId)
    Object.assign(ids, { executionId, taskId: tasks[0]?.taskId })
  }
})

t.test('the OpenAPI document is served, with Swagger UI, and the committed one is current', async (t) => {
  const api = await startService(t)
  t.strictSame(await (await fetch(`${api.url}/docs/json`)).json(), OPENAPI)
  t.strictSame(await (await fetch(`${api.url}/openapi.json`)).json(), OPENAPI, 'if not, run `npm run generate`')
  t.match(await (await fetch(api.url)).text(), /swagger-ui/)
})

t.test("the shipped request is the specification's workflow", async (t) => {
  t.strictSame(JSON.parse(readFileSync(packagePath('config/requests/content-analysis-flow.json'), 'utf8')), {
    definition: CONTENT_ANALYSIS_FLOW,
  })
})
