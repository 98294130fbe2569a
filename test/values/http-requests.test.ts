// What an `http` step sends under each content type, and with its own headers.
import fc from 'fast-check'
import t from 'tap'
import type { Execution } from '#src/executions/schema.js'
import { mediaTypeOfDataUrl, parseDataUrl, toDataUrl } from '#src/text/data-url.js'
import { type Json, refusalOf } from '../support/api.js'
import { startService } from '../support/service.js'
import { endOf, stepOf } from '../support/steps.js'
import { sending, startWire } from '../support/wire.js'

const FORM = 'application/x-www-form-urlencoded'
const MULTIPART = 'multipart/form-data'
const PICTURE = Buffer.from([0x89, 0x50, 0, 0x0d, 0x0a, 0xff])
const picture = `data:image/png;base64,${PICTURE.toString('base64')}`
const wire = await startWire(t)
const typed = (type: string): Json => ({ baseUrl: wire.url, headers: { 'Content-Type': type } })
const api = await startService(t, {
  services: {
    web: { baseUrl: wire.url, headers: { 'X-Tenant': 'ours' } },
    soap: typed('text/xml; charset=UTF-8'),
    old: typed('text/xml; charset=latin1'),
    aws: typed('application/x-amz-json-1.1'),
  },
})

const post = (config: Json): Json => stepOf('http', 'a', { service: 'web', method: 'POST', ...config })
function run(config: Json, inputs?: Json): Promise<Execution> {
  wire.answers()
  return api.run([post(config)], inputs)
}
async function sent(config: Json, inputs?: Json): Promise<unknown[]> {
  const end = endOf(await run(config, inputs))
  return wire.requests.length > 0
    ? wire.requests.flatMap(({ headers, bytes }) => [headers['content-type'], String(bytes)])
    : [end]
}

t.test("a body is encoded as its content type says, by default the service's", async (t) => {
  const inputs = { text: `a&b=<"c'> é\r\n`, document: '<a>&amp;</a>' }
  const cases: [Json, string, string][] = [
    [{ body: 'a' }, 'application/json', '"a"'],
    [{ contentType: 'application/merge-patch+json', body: { a: null } }, 'application/merge-patch+json', '{"a":null}'],
    [
      { contentType: FORM, body: { t: '{{ text }}', 'l[]': [1, true], none: null, o: { a: 1 } } },
      FORM,
      't=a%26b%3D%3C%22c%27%3E+%C3%A9%0D%0A&l%5B%5D=1&l%5B%5D=true&o=%7B%22a%22%3A1%7D',
    ],
    [
      { service: 'soap', body: '<a>{{ text }}{% echo "<" %}{% cycle "<" %}</a>' },
      'text/xml; charset=UTF-8',
      '<a>a&amp;b=&lt;&quot;c&apos;&gt; é&#13;\n&lt;&lt;</a>',
    ],
    [
      { contentType: 'text/xml', body: '{% capture both %}{{ "A&B" }} <{% endcapture %}<a>{{ both }}{{ "&" }}</a>' },
      'text/xml',
      '<a>A&amp;B &lt;&amp;</a>',
    ],
    [{ contentType: 'application/soap+xml', body: '{{ document }}' }, 'application/soap+xml', inputs.document],
    [{ service: 'soap', contentType: 'text/csv', body: 'data: {{ text }},' }, 'text/csv', `data: ${inputs.text},`],
    [{ service: 'aws', body: { a: [1] } }, 'application/x-amz-json-1.1', '{"a":[1]}'],
    [{ contentType: 'text/plain', body: '' }, 'text/plain', ''],
    [{ contentType: 'text/plain', body: 'data:,100%25%20%C3%A9%' }, 'text/plain', '100% é%'],
  ]
  for (const [config, ...expected] of cases) t.strictSame(await sent(config, inputs), expected)
  await run({ contentType: 'image/png', body: '{{ picture }}' }, { picture })
  t.strictSame(wire.requests[0]?.bytes, PICTURE)
  await run({ path: '/{% capture name %}{{ "a b" }}.pdf{% endcapture %}{{ name }}' })
  t.equal(wire.requests[0]?.url, '/a%20b.pdf', 'captured text is encoded once in a path too')
})

t.test('a multipart body carries files and exact text, and is the same on each attempt', async (t) => {
  wire.answers(sending(undefined, '', 503), sending(undefined, ''))
  const body = { scan: ['{{ picture }}', 'data:x/unknown;base64,'], 'a"\r\nb': 'one\ntwo\r\n--', n: 2 }
  await api.run([post({ contentType: MULTIPART, body })], { picture })
  const [first, second] = wire.requests
  t.strictSame(second, first)
  const headers = { 'content-type': first?.headers['content-type'] ?? '' }
  const form = await new Response(first?.bytes, { headers }).formData()
  const files = form.getAll('scan') as File[]
  t.strictSame(
    await Promise.all(files.map(async (file) => [file.name, file.type, Buffer.from(await file.arrayBuffer())])),
    [
      ['scan.png', 'image/png', PICTURE],
      ['scan.bin', 'x/unknown', Buffer.alloc(0)],
    ],
  )
  t.strictSame([form.get('a"\r\nb'), form.get('n')], ['one\ntwo\r\n--', '2'])
})

t.test('a body that cannot be sent is refused, when it is stored if that can be known', async (t) => {
  const known: [Json, RegExp][] = [
    [{ contentType: FORM, body: 'a={{ a }}' }, /body .*Give an object/],
    [{ contentType: MULTIPART, body: [1] }, /body .*a list.*Give an object/],
    [{ contentType: 'text/xml', body: { a: 1 } }, /body .*as text/],
    [{ contentType: 'text/csv; charset=latin1', body: 'a' }, /contentType .*UTF-8.*"latin1"/],
    [{ contentType: 'form' }, /contentType .*a media type/],
    [{ contentType: FORM, body: '{{ a | nope }}' }, /body .*nope/],
    [{ headers: { a: '{{ steps.later.result }}' } }, /headers\/a .*later/],
  ]
  for (const [config, cause] of known) t.match(refusalOf(await api.tryWorkflow([post(config)])), cause)

  const found: [Json, unknown, RegExp][] = [
    [{ contentType: FORM, body: '{{ x }}' }, 'a=1', /Give an object/],
    [{ service: 'soap', body: '{{ x }}' }, {}, /as text/],
    [{ service: 'soap', body: '<a>{{ x }}</a>' }, '\x07', /U\+0007/],
    [{ service: 'old', body: '<a/>' }, 1, /"latin1"/],
    [{ contentType: MULTIPART, body: { f: '{{ x }}' } }, 'data:image/png;base64,a!b', /"f".*base64/],
    [{ headers: { a: '{{ x }}' } }, 'one\nb: two', /"a".*line break/],
    [{ headers: { a: '{{ x }}' } }, '日本', /"a".*ASCII/],
    [{ headers: '{{ x }}' }, 'a: b', /must be an object/],
    [{ headers: '{{ x }}' }, { 'a b': 'c' }, /not the name/],
    [{ headers: '{{ x }}' }, { 'x-TENANT': 'theirs' }, /configuration/],
    [{ headers: { Host: '{{ x }}' } }, 'localhost', /frames/],
    [{ headers: { 'content-length': 1 } }, 1, /frames/],
    [{ headers: { 'Content-Type': 'text/csv' } }, 1, /`contentType`/],
    [{ headers: { 'idempotency-key': 'a' } }, 1, /`idempotencyKey`/],
  ]
  for (const [config, x, message] of found) {
    t.match((await run(config, { x })).error, { kind: 'template_error', message })
    t.equal(wire.requests.length, 0)
  }
})

t.test("a step's headers go beside the service's", async (t) => {
  await run(
    { headers: { 'If-Match': '"{{ n }}"', Accept: 'text/csv', 'x-list': ['{{ n }}', 'b'], 'x-none': null } },
    { n: 7 },
  )
  t.hasStrict(wire.requests[0]?.headers, {
    'if-match': '"7"',
    accept: 'text/csv',
    'x-list': '7, b',
    'x-none': undefined,
    'x-tenant': 'ours',
  })
})

t.test('any bytes come back from their data URL, and other text is none', async (t) => {
  const roundTrip = fc.property(fc.uint8Array(), fc.string(), (bytes, noise) => {
    const file = parseDataUrl(toDataUrl({ mediaType: `image/png;${noise}`, bytes }))
    return file?.mediaType.startsWith('image/png') === true && Buffer.from(bytes).equals(file.bytes)
  })
  t.doesNotThrow(() => fc.assert(roundTrip, { seed: 1 }))
  t.equal(String(Buffer.from(parseDataUrl('data:;base64,YW\nI')?.bytes ?? [])), 'ab')
  for (const text of ['data: 1, 2', 'data:1,2', 'See data:,a', 'data:a/b;c=\r\n,'])
    t.equal(mediaTypeOfDataUrl(text), undefined)
})
