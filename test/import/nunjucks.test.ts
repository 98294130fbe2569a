// Nunjucks becomes Liquid that renders the same, or stays text.
import fc from 'fast-check'
import t from 'tap'
import { keyed, plain } from '#src/import/nunjucks/liquid.js'
import { convertTemplate } from '#src/import/nunjucks/template.js'
import { DEFAULT_LIMITS } from '#src/kernel/limits.js'
import { Renderer } from '#src/text/liquid/render.js'
import type { Json } from '../support/api.js'

/** As a prompt renders: a variable that is not given is null. */
function render(text: string, given: Json = {}): { text: string; notes: string[] } {
  const notes: string[] = []
  const { liquid, names } = convertTemplate(
    { text, file: 'message.md', line: 1 },
    {
      scope: ([name = '']) => ({ value: plain(keyed('', name)), isDeclared: name in given }),
      report: ({ line }, message) => void notes.push(`${line}: ${message}`),
    },
  )
  const variables = { ...Object.fromEntries([...names].map((name) => [name, null])), ...given }
  return { text: new Renderer(variables, DEFAULT_LIMITS).text(liquid), notes }
}

const GIVEN = { tea: 'green TEA', cups: '3', pots: ['iron', 'clay'], shop: { open: false, city: 'Uji' }, empty: 'jar' }

t.test('what converts renders as it did', async (t) => {
  for (const [source, expected] of Object.entries({
    '{{tea}} {{ shop.city }} {{ shop["open"] }} {{ pots[1] }} {{ empty }}': 'green TEA Uji false clay jar',
    '[{{ shop.owner }}{{ tea.colour.name }}{{ lost.key }}]': '[]',
    '{{ shop.teas.length }} {{ shop.owner | upper | default("nobody") }}': '0 nobody',
    '{% if lost %}a{% elif not pots %}b{% elseif tea %}c{% else %}d{% endif %}': 'c',
    '{% if lost and tea or pots and not shop.open %}yes{% endif %}': 'yes',
    '{% if not (lost or tea) %}a{% endif %}{% if not lost == "x" %}b{% endif %}': 'b',
    '{% if pots|length > 1 and pots.length < 3 %}two{% endif %}{% if lost|length %}!{% endif %}': 'two',
    '{% if cups > 2 and cups == 3 %}a{% endif %}{% if tea > 2 or lost < 2 %}b{% endif %}': 'a',
    '{% if "clay" in pots and "x" not in tea and cups in ["2", "3"] %}in{% endif %}': 'in',
    '{% for p in pots %}{{ loop.index }}/{{ loop.revindex0 }}{{ p }}{% if not loop.last %},{% endif %}{% endfor %}':
      '1/1iron,2/0clay',
    '{% for p in lost %}{{ p }}{% else %}none{% endfor %}{% for k, v in shop %} {{ k }}={{ v }}{% endfor %}':
      'none open=false city=Uji',
    '{% for tea in pots %}{{ tea }} {% endfor %}{{ tea }}': 'iron clay green TEA',
    '{% set steps = tea | upper %}{% set note %}<{{ steps }}>{% endset %}{{ note }}': '<GREEN TEA>',
    '{% if lost %}{% set tone = "loud" %}{% endif %}[{{ tone }}]': '[]',
    '{{ lost | default("a") }}{{ lost or shop.lost or "b" }}{{ tea and "c" }}': 'abc',
    '{{ shop.open | default(true) }} {{ shop.open | default("shut", true) }} {{ shop.lost | default(true) }}':
      'false shut true',
    '{% if shop.open == False and lost == None %}{{ True }}{% endif %}': 'true',
    '{{ "a" if lost else "b" if tea else "c" }}{{ "d" if lost }}{{ ("e" if tea else "f") | upper }}': 'bE',
    '{{ tea | title }}, {{ tea | title | replace(" ", "-") }}': 'Green Tea, Green-Tea',
    '{{ pots | join }} {{ pots | join(", ") }} {{ pots | dump }} {{ tea.split(" ")[0] | trim }}':
      'ironclay iron, clay ["iron","clay"] green',
    'a{# {{ open {% endcomment %} #}b {% raw %}{{ tea }}{% if{% endraw %} {{ "{{" }}x{{ "}}" }}':
      'ab {{ tea }}{% if {{x}}',
    '{ {%- if tea -%}\n  a\n{%- endif %} {{ tea | replace("green", "%}") }}': '{a %} TEA',
    '${{ cups }} {#anchor}': '$3 {#anchor}',
  }))
    t.strictSame(render(source, GIVEN), { text: expected, notes: [] }, source)
})

t.test('any other tag stays as it was written, and is reported', async (t) => {
  for (const source of [
    '{{ cups * 2 }} {{ cups-1 }} {{ pots.length-1 }} {{ {"a": 1} }} {{ tea | wordcount }} {{ tea.toString() }}',
    '{% macro pour(cup) %}{{ cup }}{% endmacro %}{{ pour("a") }}',
    '{% if tea is defined %}a{% elif lost %}b{% else %}c{% endif %}',
    '{% for n in range(3) %}{{ n }}{{ loop.index }}{% else %}none{% endfor %}',
    '{% set total = cups + 1 %}{{ total }}',
    '{{#each pots}}{{this}}{{else}}none{{/each}} {{script:count}} {{ref:lost}} ${{ secrets.KEY }}',
    '{% include "other.md" %} {% endif %} {% endraw %} {% for p in pots %} {{ open',
  ]) {
    const { text, notes } = render(source, GIVEN)
    t.equal(text, source)
    t.match(notes[0], /^1: Kept as text: "/)
  }
  const nested = render('{% if tea %}\n{% unless a %}{{ tea }}{% else %}y{% endunless %}{% else %}z{% endif %}', GIVEN)
  t.equal(nested.text, '\n{% unless a %}green TEA{% else %}y{% endunless %}')
  t.match(nested.notes, [/^2: Kept as text: "{% unless a %}"/])
})

t.test('any jumble of tags becomes a template that renders with no arguments', async (t) => {
  const words =
    'a b.c loop.index not and or in == > 1 "x" true [] ( ) | length title default(b) join if else . blank None'
  const expression = fc
    .array(fc.constantFrom(...words.split(' ')), { minLength: 1, maxLength: 5 })
    .map((some) => some.join(' '))
  const forms = [
    '{{ E }}',
    '{% if E %}',
    '{% if E %}x{% endif %}',
    '{% elif E %}',
    '{% for a in E %}',
    '{% set b = E %}',
  ]
  const tag = fc.tuple(fc.constantFrom(...forms), expression).map(([form, inner]) => form.replace('E', inner))
  const tags = ['else', 'endif', 'endfor', 'raw', 'endraw', 'set a', 'endset'].map((name) => `{% ${name} %}`)
  const fixed = fc.constantFrom(...tags, '{', '{{', '{%', '{#', '#}', '}}', '%}', '"', '$', '\n', '{{ a }}', '{{ b }}')
  const jumble = fc.array(fc.oneof(tag, fixed), { maxLength: 8 }).map((parts) => parts.join(''))
  function renders(source: string): boolean {
    try {
      render(source)
      return true
    } catch (error) {
      // Such as `[] > true`, which our Liquid refuses on purpose.
      return /cannot compare/.test(String(error))
    }
  }
  t.equal(fc.check(fc.property(jumble, renders), { numRuns: 3000, seed: 1 }).counterexample, null)
})
