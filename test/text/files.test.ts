import t from 'tap'
import { base64Dropper, nameFiles, toEditable } from '#src/text/files-in-text.js'
import { inspectSchema } from '#src/text/inspect-schema.js'
import { checkAgainst } from '#src/text/json-schema.js'
import { fieldsOf } from '#src/text/schema-fields.js'
import type { Json } from '../support/api.js'
import { urlOf } from '../support/scans.js'

const PNG = { type: 'string', contentMediaType: 'image/png' }
const PDF = { type: 'string', contentMediaType: 'application/pdf' }
const ANY = { type: 'string', format: 'data-url' }
const picture = urlOf('image/png', 'x'.repeat(2000))

t.test('a schema marks a file, however it is written', async (t) => {
  const one = { types: ['image/png'], takesSeveral: false, isFileOnly: true }
  const cases: [Json, Json | undefined][] = [
    [PNG, one],
    [{ ...PNG, type: ['string', 'null'] }, one],
    [{ ...PNG, nullable: true }, one],
    [{ anyOf: [{ $ref: '#/$defs/png' }, { type: 'null' }] }, one],
    [{ format: 'data-url' }, { ...one, types: [] }],
    [
      { ...PNG, contentMediaType: 'image/*' },
      { ...one, types: ['image/*'] },
    ],
    [{ type: 'string', anyOf: [{ contentMediaType: 'image/png' }, PDF] }, { types: ['image/png', 'application/pdf'] }],
    [
      { type: 'array', items: { $ref: '#/$defs/png' } },
      { ...one, takesSeveral: true },
    ],
    [{ ...PNG, contentMediaType: 'text/html' }, { isFileOnly: false }],
    [{ ...PNG, contentMediaType: 'application/json' }, { isFileOnly: false }],
    [{ ...PNG, contentEncoding: 'base64' }, { isFileOnly: false }],
    [{ anyOf: [PNG, { type: 'string', format: 'uri' }] }, { isFileOnly: false }],
    [{ ...ANY, contentMediaType: 'text/csv' }, { isFileOnly: true }],
    [{ type: 'array', items: { type: 'string' } }, undefined],
    [{ $ref: '#/properties/it' }, undefined],
  ]
  for (const [it, rule] of cases) {
    const file = fieldsOf({ properties: { it }, $defs: { png: PNG } })[0]?.file
    if (rule) t.hasStrict(file, rule, JSON.stringify(it))
    else t.equal(file, undefined, JSON.stringify(it))
  }
})

t.test('a file of another type is refused, and text that is no file only by the format', async (t) => {
  const said = (schema: Json, value: unknown): string[] => checkAgainst(schema, value).map(({ message }) => message)
  t.strictSame(inspectSchema({ properties: { a: ANY, b: PNG } }), [])
  for (const schema of [PNG, ANY, { contentMediaType: 'IMAGE/*' }, { contentMediaType: 'application/octet-stream' }])
    t.strictSame(said(schema, picture), [])
  t.strictSame(said(PDF, picture), ['Must be a file of type application/pdf, not image/png.'])
  t.strictSame(said({ anyOf: [PDF, PNG, { type: 'null' }] }, urlOf('text/csv', 'a')), [
    'Must be a file of type application/pdf or image/png, not text/csv.',
  ])
  for (const text of ['iVBORw0KGgo=', 'data: 1, 2', '']) t.strictSame(said(PNG, text), [])
  t.match(said(ANY, 'scan.png'), [/^Must be a file as a data URL, such as/])
  t.match(said(ANY, `${urlOf('image/png', 'x'.repeat(3e6))}!`), [/^Must be a file.*its base64 is damaged\.$/])
  t.strictSame(said({ ...ANY, nullable: true }, null), [])
})

t.test('files are named wherever they stand in a text', async (t) => {
  const wrapped = picture.replace(/(?<=,)(.*)/, (digits) => digits.replace(/.{76}/g, '$&\n'))
  const cases = [
    [
      `See ![it](${picture}), and ${urlOf('text/csv;charset=utf-8', 'a')}.`,
      'See ![it]([image/png, 2 kB]), and [text/csv, 1 byte].',
    ],
    [`data: ${picture}\nThanks`, 'data: [image/png, 2 kB]\nThanks'],
    [`${wrapped}\nThanks`, '[image/png, 2 kB]\nThanks'],
    [JSON.stringify({ wrapped }), '{"wrapped":"[image/png, 2 kB]"}'],
    [`not "${picture.slice(0, 900)}…"`, 'not "data:image/png;base64,…"'],
    ['data:image/svg+xml,%3Csvg/%3E', '[image/svg+xml, 6 bytes]'],
    [urlOf('image/png', Buffer.alloc(7e6)), '[image/png, 7 MB]'],
  ]
  for (const [text = '', named] of cases) t.equal(nameFiles(text), named)
  for (const text of ['data: 1, 2', 'data:image/png;base64,{{ scan }}', 'data:'.repeat(20_000)])
    t.ok(nameFiles(text) === text)
})

t.test('an edited text gets its files back', async (t) => {
  const { text, restore } = toEditable(`[file 1: image/png, 2 kB] is ${picture}`)
  t.equal(text, '[file 1: image/png, 2 kB] is [file 2: image/png, 2 kB]')
  t.equal(restore(text.replace(' is ', ' was ')), `[file 1: image/png, 2 kB] was ${picture}`)
})

t.test('arriving text loses its base64, wherever it is cut', async (t) => {
  for (const length of [1, 2, 3, 7, 8, 9, 31, 5000]) {
    const pieces = `Here: ${picture} and ${picture}.`.match(new RegExp(`.{1,${length}}`, 'g')) ?? []
    t.equal(pieces.map(base64Dropper()).join(''), 'Here: data:image/png;base64,… and data:image/png;base64,….')
  }
})
