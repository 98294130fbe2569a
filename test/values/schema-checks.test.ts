// What a check against a user's schema says, and what inspecting the schema does.
import t from 'tap'
import { describeProblem } from '#src/kernel/errors.js'
import { portable } from '#src/text/portable-schema.js'
import { bindArguments } from '#src/prompts/arguments.js'
import { toJsonSchema } from '#src/templates/fields.js'
import { inspectSchema } from '#src/text/inspect-schema.js'
import { checkAgainst, isPlainSchema } from '#src/text/json-schema.js'
import { fieldsOf } from '#src/text/schema-fields.js'
import type { Json } from '../support/api.js'

const said = (schema: Json, value: unknown): string[] => checkAgainst(schema, value).map(describeProblem)
const inspected = (schema: Json): string =>
  inspectSchema(schema)
    .map((problem) => `${problem.caveat ?? 'fault'} ${describeProblem(problem)}`)
    .join(' | ')

const [TEXT, WHOLE, NULL] = [{ type: 'string' }, { type: 'integer' }, { type: 'null' }]
const object = (properties: Json): Json => ({ type: 'object', properties, required: Object.keys(properties) })
const PARCEL = object({ kind: { const: 'parcel' }, street: TEXT, city: TEXT, zip: TEXT })
const PICKUP = object({ kind: { const: 'pickup' }, counter: WHOLE })
const LONG = '9223372036854775807'

t.test('a failed union gives one message, about the branch that fits best', async (t) => {
  const named = {
    $defs: { Parcel: object({ street: TEXT, city: TEXT }), Pickup: object({ counter: WHOLE }) },
    discriminator: { propertyName: 'kind' },
  }
  const references = [{ $ref: '#/$defs/Parcel' }, { $ref: '#/$defs/Pickup' }]
  const cases: [branches: unknown[], value: unknown, message: string, beside?: Json][] = [
    [[WHOLE, NULL], 'ten', 'Must be a whole number or null, not the text "ten".'],
    [[NULL, { ...TEXT, minLength: 3 }], 'ab', 'Must have at least 3 characters, not 2.'],
    [[{ const: 'red' }, { enum: ['green', 'blue'] }], 'gren', 'Cannot be the text "gren". Did you mean "green"?'],
    [[PARCEL, PICKUP], { kind: 'pickup' }, '/counter: The key "counter" is required.'],
    [[PARCEL, PICKUP], { kind: 'parsel' }, '/kind: Cannot be the text "parsel". Did you mean "parcel"?'],
    [
      [PICKUP, PARCEL],
      { kind: 'parcel', counter: 1, zip: 'x' },
      '/street: The key "street" is required. Also at city: The key "city" is required.',
    ],
    [
      [NULL, { items: { anyOf: [PARCEL, PICKUP] } }],
      [{ kind: 'pickup', counter: 0.5 }],
      '/0/counter: Must be a whole number, not the number 0.5.',
    ],
    [[object({ a: TEXT }), object({ b: object({ c: TEXT }) })], { b: {} }, '/b/c: The key "c" is required.'],
    [[false, TEXT], null, 'Must be text, not null.'],
    [[false], null, 'Must fit one of the choices.'],
    [
      references,
      { kind: 'Parcel', city: 1, street: 'x' },
      '/city: Must be text, not the number 1. Put it in quotes.',
      named,
    ],
    [references, {}, '/kind: The key "kind" is required.', named],
  ]
  for (const keyword of ['anyOf', 'oneOf'])
    for (const [branches, value, message, beside] of cases)
      t.strictSame(said({ [keyword]: branches, ...beside }, value), [message])
  for (const oneOf of [
    [TEXT, WHOLE, { minimum: 0 }],
    [TEXT, true, true],
  ])
    t.strictSame(said({ oneOf }, 1), ['Must fit only one of the choices in oneOf, but fits choices 2 and 3.'])
})

t.test('problems beside a union stay, and a value too large for all its problems gets its best one', async (t) => {
  const schema = object({ a: TEXT, b: { anyOf: [WHOLE, NULL] }, c: TEXT })
  t.strictSame(
    checkAgainst(schema, { a: 1, b: 'x', c: 1 }).map(({ path }) => path),
    ['/a', '/b', '/c'],
  )
  const many = [...Array.from({ length: 20_000 }, () => null), { kind: 'pickup', counter: 'x' }]
  t.strictSame(said({ items: { anyOf: [NULL, { oneOf: [PICKUP, WHOLE] }] } }, many), [
    '/20000/counter: Must be a whole number, not the text "x".',
  ])
})

t.test('a long integer is too large where a number is wanted, and matches as a choice', async (t) => {
  for (const schema of [WHOLE, { type: 'number' }, { maximum: 5 }, { anyOf: [{ enum: ['all'] }, WHOLE, NULL] }])
    t.match(said(schema, LONG).join('|'), /^Must be a (whole )?number, [^|]* too large to be exact[^|]*$/)
  t.match(bindArguments([{ name: 'n', type: 'integer' }], { n: LONG }).problems, [{ message: /too large to be exact/ }])
  for (const schema of [TEXT, { ...WHOLE, const: LONG }, { enum: [1, LONG] }, { ...WHOLE, enum: [2 ** 63] }])
    t.strictSame(said(schema, LONG), [])
  t.strictSame(said({ maximum: 5 }, 'words'), [])
})

t.test('bounds that arrived as text are numbers wherever the schema is shown', async (t) => {
  const bounded = { ...WHOLE, maximum: LONG, examples: [{ maximum: LONG }] }
  const shown = { properties: { n: { maximum: 2 ** 63, examples: [{ maximum: LONG }] } } }
  t.equal(inspected({ ...bounded, maxLength: LONG }), '')
  t.hasStrict(portable(object({ n: bounded })), shown)
  t.hasStrict(toJsonSchema({ id: 's', fields: [{ name: 'n', type: 'integer', validation: bounded }] }), shown)
})

t.test('`nullable` allows null beside any keyword, and nothing else', async (t) => {
  for (const rest of [TEXT, { ...TEXT, enum: ['a'] }, { $ref: '#/$defs/text' }, { allOf: [TEXT] }, { const: 'a' }]) {
    const schema = { ...rest, nullable: true, example: 'a', $defs: { text: TEXT } }
    t.equal(inspected(schema), '')
    t.strictSame(
      [null, 'a', 1].map((value) => said(schema, value).length > 0),
      [false, false, true],
    )
    t.not(said({ ...schema, nullable: false }, null).length, 0)
  }
  t.match(inspected({ nullable: 'yes', discriminator: 'kind' }), /^fault \/nullable: .* \| fault \/discriminator: /)
})

t.test('a form has the fields of a model that refers to itself, and null among nullable choices', async (t) => {
  const $defs = { Node: object({ size: { enum: ['s'], nullable: true }, next: { $ref: '#/$defs/Node' } }) }
  t.match(fieldsOf({ $defs, $ref: '#/$defs/Node' }), [
    { name: 'size', isRequired: true, choices: ['s', null] },
    { name: 'next', takes: 'json' },
  ])
})

t.test('a pattern that RE2 refuses runs as JavaScript, unless that would misread it', async (t) => {
  const cases = [
    [String.raw`^(?=\p{Lu})..$`, 'Äb', 'äb'],
    [String.raw`^(.)\1$`, 'aa', 'ab'],
    [String.raw`(?<!\_)b`, 'ab', '_b'],
    ['^a{2,2000}$', 'aa', 'a'],
  ]
  for (const [pattern = '', good, bad = ''] of cases) {
    const byKey = { patternProperties: { [pattern]: true }, additionalProperties: false }
    t.strictSame([inspected({ pattern }), said({ pattern }, good), said({ pattern }, bad).length], ['', [], 1])
    t.equal(said(byKey, { [bad]: 1 }).length, 1)
    t.strictSame([isPlainSchema({ items: { pattern } }), isPlainSchema(byKey)], [false, false])
  }
  t.ok(isPlainSchema(object({ pattern: { pattern: '^a+$' } })))
  for (const pattern of ['(?=a', String.raw`(?=a).\Z`, '(?=a)[[:alpha:]]', String.raw`\p{Nothing}`, '/(?=a)/i'])
    t.match(inspected({ pattern }), /^fault \/pattern: Not a valid pattern/)
})

t.test('an unknown format checks nothing, whatever its name', async (t) => {
  for (const format of ['uuid4', 'valueOf', '__proto__']) {
    t.match(inspected({ format }), /^warning \/format: Unknown format/)
    t.strictSame(said({ format }, 'x'), [])
  }
  t.match(inspected({ format: 'emial' }), /not checked. Did you mean "email"\?$/)
})

t.test('`unevaluatedItems` is refused only where a `contains` applies to the same list', async (t) => {
  const [contains, unevaluatedItems] = [TEXT, false]
  for (const beside of [
    { contains },
    { if: { allOf: [{ contains }] } },
    { $ref: '#/$defs/a', $defs: { a: { contains } } },
  ])
    t.match(inspected({ ...beside, unevaluatedItems }), /^refusedIfNew \/unevaluatedItems: /)
  t.equal(inspected({ prefixItems: [{ contains }], unevaluatedItems }), '')
})

t.test('an overflow in `multipleOf` and a property named __proto__ do not pass unchecked', async (t) => {
  t.strictSame(
    [0.123456789, 0.5].map((multipleOf) => said({ multipleOf }, 1e308).length),
    [1, 0],
  )
  const schema = JSON.parse('{"properties": {"__proto__": {"type": "number"}}}') as Json
  t.match(said(schema, JSON.parse('{"__proto__": "x"}')), [/^\/__proto__: Must be a number/])
})
