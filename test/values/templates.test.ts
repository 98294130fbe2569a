// Numbers, keys and dates in templates.
import t from 'tap'
import type { JsonObject } from '#src/kernel/json.js'
import { DEFAULT_LIMITS } from '#src/kernel/limits.js'
import { Renderer } from '#src/text/liquid/render.js'
import { startProcess } from '../support/process.js'
import { startService } from '../support/service.js'
import { approve, endOf, requirement, resultsOf, value } from '../support/steps.js'

const LONG = '1234567890123456789'
const evaluate = (expression: string, variables: JsonObject = {}): unknown =>
  new Renderer({ id: LONG, ...variables }, DEFAULT_LIMITS).value(`{{ ${expression} }}`)

t.test('arithmetic is decimal', async (t) => {
  const cases: [string, unknown][] = [
    ['19.99 | times: 100', 1999],
    ['(0.1 | plus: 0.2) == 0.3', true],
    ['1.1 | minus: 1', 0.1],
    ['0.3 | divided_by: 0.1', 3],
    ['1 | divided_by: 3', 1 / 3],
    ['tiny | divided_by: 4', 2.5e-31],
    ['-7 | divided_by: 2, true', -4],
    ['0.3 | modulo: 0.1', 0],
    ['-7 | modulo: 3', 2],
    ['1.005 | round: 2', 1.01],
    ['-2.5 | round', -3],
    ['1250 | round: -2', 1300],
    ['-0.2 | ceil', 0],
    ['-1.5 | floor', -2],
    ['" 12.10 " | plus: "1e1"', 22.1],
    ['null | plus: 1', 1],
    ['prices | sum', 0.6],
    ['lines | sum: "net.amount"', 0.3],
    ['mole | times: 2', 1.204e24],
  ]
  const lines = [{ net: { amount: 0.1 } }, { net: { amount: '0.2' } }, {}]
  for (const [expression, expected] of cases)
    t.equal(evaluate(expression, { tiny: 1e-30, mole: 6.02e23, prices: [0.1, 0.2, 0.3], lines }), expected, expression)
  t.throws(() => evaluate('1 | divided_by: 0'), /Infinity, not a number that JSON can hold/)
  t.throws(() => evaluate('1 | modulo: 0'), /NaN/)
  t.throws(() => evaluate('"1e10000000" | plus: 1'), /Infinity/)
  t.throws(() => evaluate('huge | times: huge', { huge: '9'.repeat(401) }), /at most 400 digits/)
})

t.test('a long integer is the number that it spells', async (t) => {
  const cases: [string, unknown][] = [
    [LONG, LONG],
    ['id | plus: 1', '1234567890123456790'],
    ['id | minus: 1234567890123456788', 1],
    ['id | modulo: 10', 9],
    ['id | divided_by: 10 | floor', '123456789012345678'],
    ['id | divided_by: 4194304, true', 294343922167],
    ['id | times: -1 | abs | to_integer', LONG],
    ['id | at_least: 1234567890123456790', '1234567890123456790'],
    ['9007199254740991 | plus: 2', '9007199254740993'],
    [`id == ${LONG}`, true],
    ['id == 1234567890123456788', false],
    ['id > 1234567890123456788', true],
    ['id > 99999999999999999', true],
    ['id > 5 and -5 < id', true],
    ['quintillion == 1000000000000000000', true],
    ['rows | sort: "id" | map: "id"', [7, '99999999999999999', '1234567890123456788', LONG]],
    ['rows | map: "id" | unshift: nil | sort', [7, '99999999999999999', '1234567890123456788', LONG, null]],
    [`rows | where: "id", ${LONG} | size`, 1],
    [`rows | where_exp: "row", "row.id >= ${LONG}" | size`, 1],
    ['rows | sum: "id"', '2569135780246913583'],
  ]
  const rows = [LONG, '99999999999999999', 7, '1234567890123456788'].map((id) => ({ id }))
  for (const [expression, expected] of cases)
    t.strictSame(evaluate(expression, { rows, quintillion: 1e18 }), expected, expression)
  t.throws(() => evaluate('"5" > 3'), /cannot compare/, 'other text is still no number')
})

t.test('a key that was misspelt fails, and one that is absent does not', async (t) => {
  const rows = [{ flagged: true, unitPrice: 2, line1: 'a', tax: { rate: 7 }, 'unit name': 'kg', min: 1 }, {}, null]
  for (const filter of 'where reject find find_index has group_by map sort sort_natural sum'.split(' '))
    t.throws(() => evaluate(`rows | ${filter}: "flaged"`, { rows }), { message: /Did you mean "flagged"\?$/ }, filter)
  const slips = { Flagged: 'flagged', falgged: 'flagged', unit_price: 'unitPrice', 'tax.rtae': 'rate', txa: 'tax' }
  for (const [typed, meant] of Object.entries(slips))
    t.throws(() => evaluate(`rows | where: "${typed}"`, { rows }), new RegExp(`Did you mean "${meant}"`), typed)
  for (const absent of ['disputed', 'line2', 'line', 'max', 'tax.code', 'unflagged'])
    t.same(evaluate(`rows | where: "${absent}"`, { rows }), [], absent)
  t.equal(evaluate('rows | where: "unit name", "kg" | size', { rows }), 1)
  t.equal(evaluate('rows | where: "flaged" | size', { rows: [{ flaged: 1 }, { flagged: 1 }] }), 1)
})

t.test('in a workflow and in a gate', async (t) => {
  const api = await startService(t)
  const when = '(lines | where: "flaged", true | size) > 0'
  t.match(endOf(await api.run([approve('ask', { when })], { lines: [{ flagged: true }] })), /template_error.*"flagged"/)

  const hintFor = async (expression: string, content: object, metadata = {}): Promise<string> => {
    const { passed, hints } = await api.evaluate(
      await api.addGate([requirement('custom', { expression })]),
      content,
      metadata,
    )
    return passed ? 'passed' : hints.join()
  }
  const addsUp = '(json.lines | sum: "amount") == json.total'
  t.equal(await hintFor(addsUp, { total: 0.3, lines: [{ amount: 0.1 }, { amount: 0.2 }] }), 'passed')
  t.equal(await hintFor(addsUp, { total: 0, lines: [] }), 'passed')
  for (const line of [{ note: 'x' }, { amount: null }])
    t.match(await hintFor(addsUp, { total: 1, lines: [{ amount: 1 }, line] }), 'json.lines: Item 2 lacks "amount"')
  t.match(await hintFor(addsUp, { total: 0, lines: null }), 'json.lines is null')
  t.match(await hintFor(addsUp, { total: 0, lines: [{ Amount: 1 }] }), 'though one has "Amount"')
  t.match(await hintFor('(json.lines | map: "n" | sum) == 1', { lines: [{ n: 1 }, {}] }), 'Item 2 lacks a number')
  t.match(await hintFor('(json.net | plus: json.tax) == 5', { net: 5, tax: null }), 'json.tax is null')
  t.equal(await hintFor('(json.tax | default: 0 | plus: json.net) == 5', { net: 5, tax: null }), 'passed')
  t.equal(await hintFor('(json.net | plus: metadata.fee) == 5', { net: 5 }, { fee: null }), 'passed')
})

t.test("no date depends on the host's zone or locale", async (t) => {
  const api = await startProcess(t, {}, 'export TZ=Europe/Berlin LC_ALL=de_DE.UTF-8')
  const dates = {
    '"March 4, 2030" | date: "%Y-%m-%d"': '2030-03-04',
    '"2030-03-31T02:30:00" | date: "%H:%M %z"': '02:30 +0000',
    '"2030-03-31T01:30:00Z" | date: "%H:%M", "Asia/Tokyo"': '10:30',
    '"2030-03-04 15:06:07" | date: "%c|%x|%X|%%x|%B"': '3/4/2030, 3:06:07 PM|3/4/2030|3:06:07 PM|%x|March',
    '"March 4, 2030" | date_to_xmlschema': '2030-03-04T00:00:00+00:00',
  }
  const templates = Object.keys(dates).map((expression) => `{{ ${expression} }}`)
  // The long one is rendered on another thread.
  const { here, there } = resultsOf(
    await api.run([value('here', templates), value('there', [templates, 'x'.repeat(9000)])]),
  )
  t.same([here, (there as unknown[])[0]], [Object.values(dates), Object.values(dates)])
})
