import t from 'tap'
import { DEFAULT_LIMITS } from '#src/kernel/limits.js'
import { findJson } from '#src/text/find-json.js'
import { findJsonSlip } from '#src/text/json-slip.js'

t.test('JSON is found in an answer, and never made up', async (t) => {
  const find = (answer: string): unknown => findJson(answer, { type: 'object', required: ['n'] }, DEFAULT_LIMITS)
  for (const answer of [
    '{"n": 1}',
    'A 5" nail: {"n": 1}.',
    '```json\n{n: 1,}\n```',
    '{"n": 1} or {"n":1}',
    'See [1] and {this}: {"n": 1}',
  ])
    t.strictSame(find(answer), { value: { n: 1 } }, answer)
  for (const answer of ['I cannot help.', '{"n": 1', '{"all": [{"n": 1}, {"n'])
    t.match(find(answer), { complaints: [/no complete JSON/] }, answer)
  t.match(find('{"n": 1} or {"n": 2}'), { complaints: [/several different/] })
})

t.test('a slip in JSON is found by its line, however the parser words it', async (t) => {
  const lines = {
    '{\n"a": 1,\n}': 3,
    '{\n"a":\nx}': 3,
    '{"first": "a long enough start",\n"second": 1,\n"third":\nNaN,\n"last": "and a long enough end"}': 4,
    '// An exported file\n{"a": 1}': 1,
    '{"a":\n[1,\n': 2,
    '{}\nmore': 2,
  }
  for (const [text, line] of Object.entries(lines)) t.equal(findJsonSlip(text)?.line, line, text)
  t.equal(findJsonSlip('[1]'), undefined)
})
