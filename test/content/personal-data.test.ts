// The requirement `sensitive_data` and the filter `redact` see the same things.
import t from 'tap'
import { type Json, refusalOf } from '../support/api.js'
import { startService } from '../support/service.js'
import { requirement } from '../support/steps.js'

const api = await startService(t)
const KINDS = ['email', 'phone', 'credit_card', 'iban', 'api_key', 'private_key', 'us_ssn', 'ip_address']
const KEY = 'a1B2c3D4e5F6g7H8i9J0k1L2'
const [BEGIN, END] = ['BEGIN', 'END'].map((word) => `-----${word} PRIVATE KEY-----`)

const passes = async (type: string, criteria: Json, content: unknown): Promise<boolean> =>
  (await api.evaluate(await api.addGate([requirement(type, criteria)]), content)).passed

/** Content, and what is left of it. With nothing after it, it stays as it is. */
const CASES: [content: unknown, redacted?: unknown][] = [
  ['**ann@mail.example**,\r\nthen `x` jose\u0301\u200B@mail.example！', '**[email]**,\r\nthen `x` [email]！'],
  ['415-555-0132-Office, 55 01 32 77 (fax)', '[phone]-Office, [phone] (fax)'],
  ['sms.+14155550132@mail.example', '[email]'],
  ['Revenue rose +12 345 678 EUR, with 1 200 000 mobile users.'],
  [
    {
      homePhone: 4155550132,
      phone_numbers: [{ work: '4155550133', id: 4155550134 }],
      mobile_users: 12345678,
      on: true,
    },
    { homePhone: '[phone]', phone_numbers: [{ work: '[phone]', id: 4155550134 }], mobile_users: 12345678, on: true },
  ],
  [
    '{"phone": {"home": [4155550132]}, "n": 4155550132, "to": "a\\nann\\u0040mail.example"}',
    '{"phone": {"home": ["[phone]"]}, "n": 4155550132, "to": "a\\n[email]"}',
  ],
  [
    { openaiAPIKey: KEY, hash: KEY, user: { ssn: 219099999 } },
    { openaiAPIKey: '[api_key]', hash: KEY, user: { ssn: '[us_ssn]' } },
  ],
  [
    { owed: { 'kim@example.org': 3, 'lee@example.org': 4, q3: 5 } },
    { owed: { '[email] 1': 3, '[email] 2': 4, q3: 5 } },
  ],
  [`Use ${BEGIN}\n${KEY}\nab==\n${END} here`, 'Use [private_key] here'],
  [`${BEGIN}\n${KEY}\n${KEY}`, '[private_key]'],
  [
    [BEGIN, KEY, END, 'ok'],
    ['[private_key]', '[private_key]', '[private_key]', 'ok'],
  ],
  ['219-09-9999, not 666-09-9999', '[us_ssn], not 666-09-9999'],
  ['192.0.2.1:80, [2001:db8::1]:80 and ::ffff:192.0.2.1.', '[ip_address]:80, [[ip_address]]:80 and [ip_address].'],
  ['version 1.2.3.4, 1.2.3.4.5, 256.1.1.1, 12:20:39, 00:1a:2b:3c:4d:5e, Face::add, items[1::2]'],
]

t.test('redact replaces what sensitive_data finds, and nothing else', async (t) => {
  const gateId = await api.addGate([requirement('sensitive_data', { kinds: KINDS })])
  const value = `{{ content | redact: '${KINDS.join("', '")}' }}`
  const workflowId = await api.addWorkflow([{ id: 'hide', type: 'transform', config: { value } }])
  for (const [content, redacted = content] of CASES) {
    t.strictSame((await api.execute(workflowId, { inputs: { content } })).finalResult, { hide: redacted })
    t.equal((await api.evaluate(gateId, content)).passed, redacted === content, JSON.stringify(content))
    t.equal((await api.evaluate(gateId, redacted)).passed, true)
  }
})

t.test('a kind that redact does not know is an error', async (t) => {
  const gateId = await api.addGate([requirement('custom', { expression: "(content | redact: 'emial') == content" })])
  const reply = await api.post(`/gates/${gateId}/evaluate`, { context: { content: 'Hello.' } })
  t.match(refusalOf(reply), /no kind "emial"\. Did you mean "email"\?/)
})

t.test('Social Security numbers and IP addresses must be asked for', async (t) => {
  t.equal(await passes('sensitive_data', {}, '219-09-9999 at 192.0.2.1'), true)
  const criteria = { kinds: ['ip_address'], allow: ['192.0.2.11'] }
  t.equal(await passes('sensitive_data', criteria, '192.0.2.11'), true)
  t.equal(await passes('sensitive_data', criteria, '192.0.21.1'), false)
})

t.test('a term is forbidden by its stem when asked, and in the capitals of any script', async (t) => {
  t.equal(await passes('forbidden_terms', { terms: ['guarantee'] }, 'Guaranteed.'), true)
  t.equal(await passes('forbidden_terms', { terms: ['guarantee'], match: 'stem' }, 'Guaranteed.'), false)
  t.equal(await passes('forbidden_terms', { terms: ['istanbul'] }, 'İSTANBUL'), false)
  t.equal(await passes('section_validation', { sections: ['istanbul', 'strasse'] }, '# İSTANBUL\n# Straße'), true)
})
