// What an `http` step makes of a reply.
import t from 'tap'
import type { Execution } from '#src/executions/schema.js'
import type { Json } from '../support/api.js'
import { startService } from '../support/service.js'
import { endOf, resultsOf, stepOf, value } from '../support/steps.js'
import { type Answer, sending, startWire } from '../support/wire.js'

const SECRET = 'open/sesame+1234'
const PIN = '86753091'
const JSON_TYPE = 'application/json'
const wire = await startWire(t)
const api = await startService(t, {
  services: { web: { baseUrl: wire.url, headers: { 'x-api-key': SECRET, 'x-pin-key': PIN } } },
  limits: { resultBytes: 100_000 },
})

const latin1 = (text: string): Buffer => Buffer.from(text, 'latin1')
const dataUrl = (type: string, bytes: Buffer): string => `data:${type};base64,${bytes.toString('base64')}`
const cutOff: Answer = (response) =>
  response
    .writeHead(200, { 'content-type': JSON_TYPE, 'content-length': 99 })
    .write(`{"key":"${SECRET.slice(0, 9)}`, () => response.socket?.end())

function run(answer: Answer, config: Json = {}): Promise<Execution> {
  wire.answers(answer)
  return api.run([
    stepOf('http', 'a', { service: 'web', ...config }, { retries: 1 }),
    value('warning', '{{ steps.a.response.warning | default: nil }}'),
  ])
}
const resultOf = async (answer: Answer): Promise<unknown> => resultsOf(await run(answer)).a

t.test('text is decoded by the charset that it declares', async (t) => {
  const cases: [string | undefined, Buffer, unknown][] = [
    ['text/plain; charset=windows-1252', latin1('\x93\x80 5\x94'), '“€ 5”'],
    ['application/json;CHARSET="ISO-8859-15"', latin1('{"t":"\xfc\xa4"}'), { t: 'ü€' }],
    ['text/csv; charset=Shift_JIS', latin1('\x93\xfa\x96\x7b'), '日本'],
    ['text/plain; charset=utf-16', Buffer.from('\uFEFFé!', 'utf16le'), 'é!'],
    ['text/plain; charset=utf-16', Buffer.from('\uFEFFé!', 'utf16le').swap16(), 'é!'],
    ['application/problem+json', Buffer.from('\uFEFF[1]'), [1]],
    ['application/x-ndjson', Buffer.from('1\n2\n'), '1\n2\n'],
    ['image/svg+xml', Buffer.from('<svg/>'), '<svg/>'],
    ['application/octet-stream', Buffer.from('é,1'), 'é,1'],
    [undefined, Buffer.from('é'), 'é'],
    [JSON_TYPE, Buffer.alloc(0), null],
    ['image/png', Buffer.alloc(0), null],
  ]
  for (const [type, bytes, expected] of cases)
    t.strictSame(resultsOf(await run(sending(type, bytes))), { a: expected, warning: null }, type)
  t.match(resultsOf(await run(sending(`${JSON_TYPE}; charset=utf8mb4`, '["é"]'))), { a: ['é'], warning: /"utf8mb4"/ })
  t.match(endOf(await run(sending('text/plain; charset=latin1', latin1('ung\xfcltig'), 400))), /said: ungültig$/)
})

t.test('what is not text becomes a data URL', async (t) => {
  const cases: [string | undefined, Buffer, string][] = [
    ['Image/PNG; charset=latin1', latin1('\x89PNG'), 'image/png'],
    ['application/pdf', latin1('%PDF-1.4'), 'application/pdf'],
    ['audio/L16; rate=24000', latin1('ab'), 'audio/l16;rate=24000'],
    ['application/octet-stream', latin1('\0\x01'), 'application/octet-stream'],
    [undefined, latin1('\xff\xfe\0\x01'), 'application/octet-stream'],
    ['text/plain; charset=utf-8', latin1('caf\xe9'), 'text/plain'],
    ['text/plain; charset=cp037', latin1('\xc8\x89'), 'text/plain;charset=cp037'],
  ]
  for (const [type, bytes, kept] of cases) t.equal(await resultOf(sending(type, bytes)), dataUrl(kept, bytes), type)
  t.match(endOf(await run(sending('image/png', latin1('\x89PNG'), 404))), /said: 4 bytes of image\/png$/)
})

t.test('a long whole number keeps its digits, and a secret is blotted out in any form', async (t) => {
  t.strictSame(await resultOf(sending(JSON_TYPE, '[1234567890123456789, 1e20]')), ['1234567890123456789', 1e20])
  t.strictSame(await resultOf(sending(JSON_TYPE, `[-1234567890123456789, ${PIN}]`)), [
    '-1234567890123456789',
    '[redacted]',
  ])
  t.strictSame(await resultOf(sending(JSON_TYPE, String.raw`["open\/sesame\u002B1234"]`)), ['[redacted]'])
  t.equal(await resultOf(sending('text/plain; charset=utf-16le', Buffer.from(SECRET, 'utf16le'))), '[redacted]')
  t.match(resultsOf(await run(sending('image/png', latin1(`\x89${SECRET}\xff`)))), {
    a: dataUrl('image/png', latin1('\x89[redacted]\xff')),
    warning: /holds a secret/,
  })
})

t.test('a flawed reply fails a GET, and neither fails nor repeats a write', async (t) => {
  const deep = '['.repeat(20_000) + PIN + ']'.repeat(20_000)
  const flaws: [Answer, string, unknown, RegExp][] = [
    [sending(JSON_TYPE, `<p>${SECRET}`), 'validation_error', '<p>[redacted]', /does not parse/],
    [sending(JSON_TYPE, latin1('"\xe9"')), 'validation_error', dataUrl(JSON_TYPE, latin1('"\xe9"')), /not valid utf-8/],
    [sending(JSON_TYPE, '[1e999]'), 'limit_exceeded', '[1e999]', /finite/],
    [sending(JSON_TYPE, deep), 'limit_exceeded', deep.replace(PIN, '[redacted]'), /jsonDepth/],
    [sending('text/plain', 'x'.repeat(100_001)), 'limit_exceeded', null, /resultBytes/],
    [sending('image/png', 'x'.repeat(90_000)), 'limit_exceeded', null, /resultBytes.*data URL/],
    [cutOff, 'network', null, /hung up/],
  ]
  for (const [answer, kind, kept, cause] of flaws) {
    t.match((await run(answer)).error, { kind, message: cause })
    const { a, warning } = resultsOf(await run(answer, { method: 'POST' }))
    t.strictSame([a, wire.requests.length], [kept, 1])
    t.match(warning, cause)
  }
  t.match(resultsOf(await run(cutOff, { method: 'PUT' })).warning, /What came: \{"key":"$/)

  const stalling: Answer = (response) => response.writeHead(201).flushHeaders()
  t.match(resultsOf(await run(stalling, { method: 'POST', timeout: 1000 })).warning, /not kept.*1000 ms/)
  t.equal(wire.requests.length, 1)
  t.match(endOf(await run(sending('text/plain', 'x'.repeat(100_001), 503), { method: 'POST' })), /^failed unavailable/)
})
