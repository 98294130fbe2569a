// Digits on each way in. round-trip.test.ts has arbitrary values.
import { spawn } from 'node:child_process'
import { createInterface } from 'node:readline'
import t from 'tap'
import type { Execution } from '#src/executions/schema.js'
import { DEFAULT_LIMITS } from '#src/kernel/limits.js'
import { parseExact } from '#src/text/exact-json.js'
import { ExactLines } from '#src/text/exact-lines.js'
import { readYaml } from '#src/text/yaml.js'
import { bareEnvironment, plainNode, QUICK_MAIN, runCommand } from '../support/process.js'
import { startService } from '../support/service.js'
import { resultsOf, stepOf, value } from '../support/steps.js'
import { testTools } from '../support/tools.js'
import { startWorld } from '../support/world.js'

const LONG = '1234567890123456789'
const world = await startWorld(t)
const api = await startService(t, {
  providers: { ...world.settings.providers, google: { type: 'gemini', baseUrl: world.url } },
  mcpServers: { own: testTools().settings },
})
const workflowId = await api.addWorkflow([value('a', '{{ id }}')])

t.test('only whole numbers that a double would round become text', async (t) => {
  const kept = `9007199254740991, 0.${LONG}, ${LONG}.5, ${LONG}e0, "\\" ${LONG}"`
  t.strictSame(parseExact(`[-${LONG},9007199254740993, ${kept}]`), [
    `-${LONG}`,
    '9007199254740993',
    ...(JSON.parse(`[${kept}]`) as unknown[]),
  ])
  t.equal(parseExact('9'.repeat(400)), '9'.repeat(400))
  t.throws(() => parseExact(`{${LONG}: 1}`), SyntaxError)
})

t.test('a stream may be cut anywhere', async (t) => {
  const bytes = Buffer.from(`id: ${LONG}\r\ndata: {"é":${LONG}}\n\n[${LONG}]`)
  for (const size of [1, 7, 500]) {
    const lines = new ExactLines(100)
    const parts = Array.from({ length: bytes.length }, (_, at) =>
      lines.push(bytes.subarray(at * size, (at + 1) * size)),
    )
    t.equal(String(Buffer.concat([...parts, lines.flush()])), `id: ${LONG}\r\ndata: {"é":"${LONG}"}\n\n["${LONG}"]`)
  }
  t.equal(new ExactLines(5).push(Buffer.from('unended')).length, 7, 'and a line past the limit is let through')
})

t.test('YAML keeps what is no quantity as it was typed', async (t) => {
  const read = (text: string): unknown => readYaml(text, [], DEFAULT_LIMITS).value
  const texts = ['01099', '007', '-012', '01.10', '+15555550100', LONG, '0x52908400098527886E0F7030069857D2E4169EE7']
  t.strictSame(read(`[${texts.join(', ')}]`), texts)
  t.strictSame(
    read('[0, 0.5, -0.25, +5, +123456, 1e3, 0x1F, 0o17, !!int 010]'),
    [0, 0.5, -0.25, 5, 123456, 1000, 31, 15, 10],
  )
  t.strictSame(read('a: &zip 01099\nb: *zip'), { a: '01099', b: '01099' })
  t.same(readYaml('a: 1\nb: { c: 1,\n  "c": 2 }', [], DEFAULT_LIMITS).slips, [
    { line: 3, message: 'This key is written twice. Keep one.' },
  ])
})

t.test('on the command line', async (t) => {
  const { out } = await runCommand(['run', workflowId, '--input-data', `{"id": [${LONG}]}`, '--url', api.url])
  t.strictSame(JSON.parse(out), [LONG])
})

t.test('over MCP, on standard input', async (t) => {
  const relay = spawn('sh', plainNode([...QUICK_MAIN, 'mcp', '--config', api.configPath]), { env: bareEnvironment() })
  t.teardown(() => void relay.stdin.end())
  const hello = { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 'test', version: '1' } }
  const params = `{"name":"execute_workflow","arguments":{"workflowId":"${workflowId}","inputs":{"id":${LONG}}}}`
  relay.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'initialize', params: hello })}\n`)
  relay.stdin.write(`{"jsonrpc":"2.0","id":2,"method":"tools/call","params":${params}}\n`)
  for await (const line of createInterface(relay.stdout)) {
    const { id, result } = JSON.parse(line) as { id: number; result: { structuredContent: { data: Execution } } }
    if (id === 2) return void t.equal(resultsOf(result.structuredContent.data).a, LONG)
  }
  t.fail('No answer came')
})

t.test("in a tool call's arguments, as text or as an object", async (t) => {
  const given = `{"text":${LONG}}`
  const openAi = (written: string): string =>
    `{"choices":[{"delta":{"tool_calls":[{"id":"1","function":{"name":"own__note","arguments":${written}}}]},"finish_reason":"tool_calls"}]}`
  const gemini = (part: string): string => `{"candidates":[{"content":{"parts":[${part}]},"finishReason":"STOP"}]}`
  const talks = [
    ['local', openAi(JSON.stringify(given)), '{"choices":[{"delta":{"content":"Done."},"finish_reason":"stop"}]}'],
    ['local', openAi(given), '{"choices":[{"delta":{"content":"Done."},"finish_reason":"stop"}]}'],
    ['google', gemini(`{"functionCall":{"name":"own__note","args":${given}}}`), gemini('{"text":"Done."}')],
  ]
  for (const [provider, ...events] of talks) {
    const { name } = world.actor(...events.map((event) => ({ wire: `data: ${event}\n\n` })))
    const config = { model: `${provider}/${name}`, prompt: 'Note it.', tools: ['own/note'] }
    const { executionId } = await api.run([stepOf('prompt', 'a', config)])
    t.match(await api.list(`/executions/${executionId}/attempts`), [{ toolCalls: [{ result: LONG }] }], provider)
  }
})
