// What every route has in common.
import { once } from 'node:events'
import { get, type IncomingMessage } from 'node:http'
import { connect } from 'node:net'
import { text } from 'node:stream/consumers'
import { pino } from 'pino'
import t from 'tap'
import { type Json, refusalOf, type Reply } from '../support/api.js'
import { startService } from '../support/service.js'
import { says, value } from '../support/steps.js'

const log: Json[] = []
const logger = pino({}, { write: (line) => log.push(JSON.parse(line) as Json) })
const api = await startService(t, { limits: { bodyBytes: 200_000 } }, { logger })

t.test('a request id is echoed when well formed, and is in the log with the error id', async (t) => {
  const reply = await api.get('/gates/absent', { 'x-request-id': 'trace-7' })
  t.strictSame(
    [reply.request_id, reply.headers.get('x-request-id'), reply.operation_id],
    ['trace-7', 'trace-7', 'get_gate'],
  )
  t.hasStrict(
    log.find((line) => line.errorId === reply.error_id),
    { reqId: 'trace-7', code: 'NOT_FOUND' },
  )
  t.match((await api.get('/health', { 'x-request-id': 'two words' })).request_id, /^req-/)
})

t.test('what is no route, or no HTTP, still gets an envelope', async (t) => {
  t.equal(
    refusalOf(await api.get('/workflow')),
    '404 NOT_FOUND There is no route GET /workflow. Did you mean POST or GET /workflows?',
  )
  t.match(refusalOf(await api.get('/gates/x/evaluate')), /^404 .*Did you mean POST \/gates\/x\/evaluate/)
  t.match(refusalOf(await api.get('/docs/nothing')), /^404 .*listed at \/docs/)
  t.match(refusalOf(await api.get('/gates/%zz')), /^400 INVALID_FORMAT/)
  const socket = connect(Number(new URL(api.url).port), '127.0.0.1')
  socket.write('hello\r\n\r\n')
  t.match(await text(socket), /^HTTP\/1.1 400 [^]*"code":"INVALID_FORMAT"/)
})

t.test('a body that cannot be read is refused with the reason', async (t) => {
  t.match(refusalOf(await api.post('/gates', '{"definition":')), /^400 INVALID_FORMAT .*not valid JSON/)
  t.match(
    refusalOf(await api.post('/gates', 'a=1', { 'content-type': 'text/plain' })),
    /^415 INVALID_FORMAT .*"text\/plain"/,
  )
  t.match(refusalOf(await api.post('/gates', Buffer.from('{"a":"é"}', 'latin1'))), /^400 INVALID_FORMAT .*not UTF-8/)
  t.match(refusalOf(await api.post('/gates', `"${'x'.repeat(200_000)}"`)), /^413 INVALID_INPUT .*limits.bodyBytes/)
  t.match(
    refusalOf(await api.post('/gates', `${'['.repeat(9000)}${']'.repeat(9000)}`)),
    /^400 VALIDATION_FAILED .*64 \(limits.jsonDepth\)/,
  )
  t.match(refusalOf(await api.post('/gates', '{"definition":1e999}')), /\/definition Must be a finite number/)
  t.match(
    refusalOf(await api.post('/gates', '')),
    /\/definition The key "definition" is required/,
    'an empty body is {}',
  )
  t.match(refusalOf(await api.post('/gates', 'null')), /Must be an object, not null/)
})

t.test('JSON may come with a byte order mark and a charset', async (t) => {
  const json = `\uFEFF${JSON.stringify({ definition: { id: 'with-a-mark', template: 'x' } })}`
  t.equal((await api.post('/prompts', json, { 'content-type': 'application/json; charset=utf-8' })).status, 201)
})

t.test('every problem is listed with its path and its cure, and nothing is coerced', async (t) => {
  const reply = await api.tryWorkflow(
    [
      value('a', 1, { retries: '2', dependancies: [] }),
      { id: 'b.c', type: 'transform', config: {} },
      { id: 'd', type: 'promt' },
    ],
    { version: 2 },
  )
  t.strictSame(reply.error?.details, [
    { path: '/definition/version', message: 'Must be text, not the number 2. Put it in quotes.' },
    { path: '/definition/steps/0/dependancies', message: 'Unknown key "dependancies". Did you mean "dependencies"?' },
    { path: '/definition/steps/0/retries', message: 'Must be a whole number, not the text "2".' },
    {
      path: '/definition/steps/1/id',
      message: 'Must be 1 to 128 of A-Z, a-z, 0-9, "_" and "-", starting with a letter or digit, not the text "b.c".',
    },
    { path: '/definition/steps/1/config/value', message: 'The key "value" is required.' },
    { path: '/definition/steps/2/type', message: 'Cannot be the text "promt". Did you mean "prompt"?' },
  ])
  t.equal((await api.tryWorkflow(Array.from({ length: 300 }, () => ({})))).error?.details.length, 100)
  t.match(refusalOf(await api.get('/gates?perpage=5')), /Did you mean "per_page"/)
  t.match(refusalOf(await api.get('/gates?per_page=201')), /at most 200/)
})

t.test('a cursor neither skips nor repeats while rows are added', async (t) => {
  const workflowId = await api.addWorkflow([value('a', 1)])
  const ids: string[] = []
  for (let count = 0; count < 7; count++) ids.unshift(await api.start(workflowId))
  const path = `/workflows/${workflowId}/executions`
  const seen: unknown[] = []
  for (let query: string | undefined = 'per_page=3'; query; await api.start(workflowId)) {
    const { data, pagination }: Reply<Json[]> = await api.get<Json[]>(`${path}?${query}`)
    seen.push(...data.map((row) => row.executionId))
    query = pagination?.next_cursor && `cursor=${pagination.next_cursor}`
  }
  t.strictSame(seen, ids)
  t.strictSame((await api.get(`${path}?per_page=4&page=3`)).pagination, {
    page: 3,
    per_page: 4,
    total: 10,
    total_pages: 3,
    has_next: false,
    has_prev: true,
  })
  t.match(refusalOf(await api.get(`${path}?cursor=nonsense`)), /^400 .*\/cursor/)
})

t.test("a user's own keys may be named as a prototype's are", async (t) => {
  const workflowId = await api.addWorkflow([
    value('constructor', '{{ inputs }}', { output: 'toString' }),
    value('valueOf', '{{ toString.__proto__.admin }}'),
  ])
  const { data } = await api.post(
    `/workflows/${workflowId}/execute?wait=9000`,
    '{"inputs":{"__proto__":{"admin":true}}}',
  )
  t.match(JSON.stringify(data.stepResults), '"constructor":{"status":"completed","result":{"__proto__":{"admin":true}}')
  t.equal(({} as Json).admin, undefined)
})

t.test('without auth, a web page cannot reach it', async (t) => {
  t.match(
    refusalOf(
      await api.post(
        '/gates',
        { definition: { id: 'x', requirements: [says('x')] } },
        { origin: 'https://evil.example' },
      ),
    ),
    /^403 FORBIDDEN/,
  )
  t.equal((await api.get('/gates', { origin: api.url })).status, 200)
  const [response] = (await once(get(`${api.url}/gates`, { headers: { host: 'evil.example' } }), 'response')) as [
    IncomingMessage,
  ]
  t.equal(response.resume().statusCode, 403)
})
