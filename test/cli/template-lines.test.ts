import { join } from 'node:path'
import t from 'tap'
import { runCommand } from '../support/process.js'
import { writeFiles } from '../support/service.js'

/** Each puts a mistake on the line that holds HERE. */
const STYLES = [
  '|\n        One {{ a }}\n\n        MISTAKE HERE\n        Last',
  '>- # a comment\n        One 😀\n        two\n\n        three\n        MISTAKE HERE\n        Last',
  "'It''s ''one''\n        two\n        MISTAKE HERE\n        Last'",
  '"One\\n\\t\\u00e9 \\"two\\"\\\n        three\\n\n        MISTAKE HERE\n        Last"',
  'One\n        two\n\n        MISTAKE HERE\n        Last',
]
const MISTAKES = [
  '{{ a | upcsae }}',
  '{{ a b }}',
  '{{ a, }}',
  '{{ steps.nope.result }}',
  '{% fro x in a %}',
  '{% if a %}',
  '{% if a and b or c %}{% endif %}',
  '{% for x in a step %}{% endfor %}',
]
const SPREAD = [
  '{% if a %}\n        x\n        {% elsif a | upcsae %}HERE\n        {% endif %}',
  '{% if a %}\n        x\n        {% elsif a == %}HERE\n        {% endif %}',
  '{% liquid\n          echo a\n          echo HERE, b\n        %}',
]

t.test('validate gives a mistake in a template its own line, however the YAML is written', async (t) => {
  const values = [
    ...STYLES.flatMap((style) => MISTAKES.map((mistake) => style.replace('MISTAKE', mistake))),
    ...SPREAD.map((template) => `|\n        ${template}`),
    '>\n        Folded into\n        one {{ steps.nope.result }} HERE\n        line',
    '>-\n        Folded into\n        one {{ steps.nope.result }} HERE\n        line',
    '>-\n        Folded into\n        one {{ a, }} HERE\n        line',
  ]
  const texts = values.map(
    (each, index) => `id: w${index}\nsteps:\n  - id: a\n    type: transform\n    config:\n      value: ${each}\n`,
  )
  const folder = writeFiles(Object.fromEntries(texts.map((text, index) => [`workflows/w${index}.yaml`, text])))
  const { err } = await runCommand(['validate', join(folder, 'workflows')])
  const lines = texts.map((_text, index) => Number(new RegExp(`/w${index}\\.yaml:(\\d+):`).exec(err)?.[1]))
  t.strictSame(
    lines,
    texts.map((text) => text.split('\n').findIndex((line) => line.includes('HERE')) + 1),
  )
})
