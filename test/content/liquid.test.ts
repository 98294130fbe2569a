// Templates and conditions, without a service.
import t from 'tap'
import type { JsonObject } from '#src/kernel/json.js'
import { DEFAULT_LIMITS } from '#src/kernel/limits.js'
import { inspect } from '#src/text/liquid/inspect.js'
import { Renderer } from '#src/text/liquid/render.js'

const DATA = {
  n: 3,
  zero: 0,
  none: null,
  word: 'héllo',
  money: '1,200',
  draft: false,
  list: [{ a: 1, hot: true }, { a: 2 }],
  object: { k: 'v' },
  trap: '{{ n }} {% if %}',
}
const over = (variables: JsonObject = DATA, limits = {}): Renderer =>
  new Renderer(variables, { ...DEFAULT_LIMITS, ...limits })

t.test('what templates give', async (t) => {
  const cases: [template: unknown, expected: unknown][] = [
    ['{{ n }}', 3],
    [' {{ n }}', ' 3'],
    [{ a: ['{{ object }}', 1, null] }, { a: [{ k: 'v' }, 1, null] }],
    ['<{{ none }}|{{ object }}|{{ list | map: "a" }}>', '<|{"k":"v"}|[1,2]>'],
    ['{{ object | upcase }} {{ list | join: ";" | truncate: 10 }}', '{"K":"V"} {"a":1,...'],
    ['{{ list | array_to_sentence_string }} {{ object | slice: 0, 4 }}', '{"a":1,"hot":true} and {"a":2} {"k"'],
    ['{% assign a = object | sha256 %}{% assign b = object | json | sha256 %}{{ a == b }}', 'true'],
    ['{{ "😀a😎" | first }}{{ "😀a😎" | last }}', '😀😎'],
    ['{% case n %}{% when 1, 2 or 3 %}a{% endcase %}', 'a'],
    ['{% liquid\n# a, b\nassign x = n | plus: 1\nif x > 3\necho x\nendif %}', '4'],
    ['{{ trap }}!', '{{ n }} {% if %}!'],
    ['{{ missing | default: 5 }}', 5],
    ['{{ zero | default: 5 }}', 0],
    ['{% if missing.deep or missing > 1 %}a{% else %}b{% endif %}', 'b'],
    ['{% if (word | to_integer) > 1 %}a{% else %}b{% endif %}', 'b'],
    ['{{ none.deep.er }}', null],
    ['{{ list | where: "hot", true | map: "a" }}', [1]],
    ['{{ list | where_exp: "x", "x.a < n" | size }}', 2],
    ['{% assign faces = "😀😀" %}{{ faces.size }} {{ faces.length }} {{ faces | size }}', '2 2 2'],
    ['{{ "```json\n[1]\n```" | parse_json }}', [1]],
    ['{% raw %}{{ a, b }}{% endraw %}{% comment %}{{ a, b }}{% endcomment %}', '{{ a, b }}'],
  ]
  for (const [template, expected] of cases) t.strictSame(over().value(template), expected, JSON.stringify(template))
})

t.test('what conditions give', async (t) => {
  const cases = {
    "word == 'héllo' or (n > 0.8 and not draft)": true,
    'n == 3 and (not draft)': true,
    '(not draft or n == 1) and (list | size) > 1': true,
    '(object | size) == 1': true,
    'n != 3 and (n | size) > 0': false,
    'none != null and none > 3': false,
    '(missing | default: 0) > 1': false,
    'zero != 0 and (n | divided_by: zero) > 1': false,
    'none contains 1': false,
    zero: false,
  }
  for (const [condition, expected] of Object.entries(cases)) t.equal(over().holds(condition), expected, condition)
})

t.test('a slip that only the data shows is an error, never false', async (t) => {
  const cases = {
    'wrod == 1': /"wrod" is not defined. Did you mean "word"/,
    'size > 100': /"size" is not defined/,
    'draft and object.x': /"object.x" is not defined/,
    'money > 100': /cannot compare the text "1,200" with the number 100/,
    'not (none <= 1)': /cannot compare null/,
    '(n | size) > 0': /size needs text/,
    'n | size | plus: 1': /size needs text/,
    'n | size | json': /size needs text/,
    'n contains 3': /cannot compare/,
    '(money | times: 1) > 100': /times needs numbers/,
    '(money | to_integer) > 100': /cannot compare the number NaN/,
    '(zero | divided_by: zero) > 1': /cannot compare the number NaN/,
    '(n | divided_by: zero) < 1': /cannot compare the number Infinity/,
    '(list | sum: "b") > 1': /no item with "b"/,
    'word.constructor': /not defined/,
    '(word | parse_json)': /not JSON/,
  }
  for (const [condition, finding] of Object.entries(cases))
    t.throws(() => over().holds(condition), { kind: 'template_error', message: finding }, condition)
  t.throws(() => over().text('{% assign x = wrod | upcase %}'), /"wrod"/)
})

t.test('a slip that needs no data is found when it is stored', async (t) => {
  const conditions = [
    'a === b',
    'a && b',
    'a b',
    'a ==',
    'a, b',
    'a)',
    '(a',
    '!a',
    'a = 1',
    'a and b or c',
    '(a or b and c)',
    "a == 'b",
    'a. == 1',
    '(a | upcse)',
    'a | size > 1',
    '{{ a }}',
    '1 < a < 3',
    'a == b == c',
    'a == ‘b’',
    'a == True',
    'a > 1e3',
    'a > 1_000',
    'a > .5',
    '',
  ]
  for (const condition of conditions) t.equal(inspect('condition', condition, '').problems.length, 1, condition)
  const templates = [
    '{{ a',
    '{{ a b }}',
    '{{ a | nope }}',
    '{% if a %}',
    '{% if a %}{% elsif b, c %}{% endif %}',
    '{% include "secret" %}',
    '{% assign x = a, b %}',
    '{% echo a) %}',
    '{% case a, b %}{% endcase %}',
    '{% case a %}{% when 1 and 2 %}{% endcase %}',
    '{% liquid\nif a > 1,5\nendif %}',
    '{% if a == None %}{% endif %}',
    '{% for x in a | reverse %}{% endfor %}',
    '{% for x in a limt: 1 %}{% endfor %}',
  ]
  for (const template of templates) t.equal(inspect('template', template, '').problems.length, 1, template)
  t.strictSame(
    inspect('template', '{% for x in (a | reverse) limit: 2 reversed %}{{ x }}{% endfor %}', '').problems,
    [],
  )
  t.match(inspect('template', '{{ a | upcse }}', '').problems[0]?.message, /did you mean "upcase"/)
  t.match(inspect('template', '{{ a | join(", ") }}', '').problems[0]?.message, /arguments follow a colon/)
})

t.test('a filter over a long list looks at the time too', async (t) => {
  const ids = [...Array(20_000).keys()]
  t.throws(() => over({ ids }, { renderMs: 5 }).value('{{ ids | where_exp: "x", "ids contains x" }}'), {
    kind: 'limit_exceeded',
  })
})
