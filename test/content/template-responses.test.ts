import { execFile } from 'node:child_process'
import { join } from 'node:path'
import { promisify } from 'node:util'
import fc from 'fast-check'
import t from 'tap'
import { canonicalJson } from '#src/kernel/json.js'
import { packagePath } from '#src/kernel/package.js'
import { hydrateTemplate } from '#src/template-runner/index.js'
import { CONTENT_ANALYSIS_SCHEMA, SAMPLE_GENERATION } from '#src/templates/examples.js'
import { generate } from '#src/templates/generate.js'
import type { TemplateResponse } from '#src/templates/schema.js'
import { dataOf, freshId, type Json, refusalOf } from '../support/api.js'
import { startService, writeFiles } from '../support/service.js'

const api = await startService(t)
const defined = dataOf(await api.post('/templates', { schema: CONTENT_ANALYSIS_SCHEMA }))
const generating = (change: Json, options?: Json) =>
  api.post<{ templateResponse: TemplateResponse }>(`/templates/${CONTENT_ANALYSIS_SCHEMA.id}/generate`, {
    data: { ...SAMPLE_GENERATION.data, ...change },
    options,
  })

t.test('invalid and undeclared data is refused field by field, or only marked', async (t) => {
  const bad = {
    analysis_summary: undefined,
    sentiment_score: 2,
    key_themes: [1],
    confidence_metrics: { sentiment_confidence: 9 },
    recomendations: [],
  }
  const paths = [
    'analysis_summary',
    'sentiment_score',
    'key_themes/0',
    'confidence_metrics/sentiment_confidence',
    'recomendations',
  ]
  t.strictSame(
    (await generating(bad)).error?.details.map(({ path }) => path),
    paths.map((path) => `/data/${path}`),
  )
  t.hasStrict(dataOf(await generating(bad, { validateResponse: false })).templateResponse.metadata?.fieldValidation, {
    analysis_summary: { valid: false },
    sentiment_score: { valid: false, range: 'out_of_bounds' },
    confidence_metrics: { valid: false, complete: false },
    recomendations: { valid: false },
    recommendations: { valid: true },
  })
})

t.test('an optional field without data is left out, and so is the metadata on request', async (t) => {
  const { template, placeholders, metadata, hydrated } = dataOf(
    await generating({ recommendations: undefined }, { includeMetadata: false, format: 'hydrated' }),
  ).templateResponse
  t.strictSame(
    [Object.keys(template).length, Object.keys(placeholders).length, metadata, hydrated?.sentiment_score],
    [4, 4, undefined, 0.82],
  )
  t.hasStrict(dataOf(await api.get(`/templates/schemas/${CONTENT_ANALYSIS_SCHEMA.id}`)).jsonSchema, {
    additionalProperties: false,
    properties: { key_themes: { items: { type: 'string' }, maxItems: 10 } },
  })
})

t.test('a schema that cannot work is refused', async (t) => {
  const refusal = async (...fields: Json[]): Promise<string> =>
    refusalOf(await api.post('/templates/schemas', { schema: { id: freshId('schema'), fields } }))
  t.match(
    await refusal({ name: 'a', type: 'string' }, { name: 'b', type: 'string', placeholder: '{{A}}' }),
    /fields\/1\/placeholder .*share/,
  )
  t.match(
    await refusal({ name: 'a', type: 'number', validation: { minLength: 1 } }),
    /does not apply to a field of type number/,
  )
  t.match(await refusal({ name: 'a', type: 'integer', validation: { minimum: 2, maximum: 1 } }), /no value could fit/)
  t.match(
    await refusal({ name: 'a', type: 'string', validation: { maxLenght: 1 } }),
    /fields\/0\/validation\/maxLenght .*"maxLength"/,
  )
  t.match(await refusal({ name: 'a', type: 'array', itemType: 'strng' }), /fields\/0\/itemType .*"string"/)
})

t.test('hydrating what generate gave returns the data', async (t) => {
  const names = fc.constantFrom('title', 'constructor', '__proto__', 'größe', 'two words', '$&')
  const values = fc.oneof(fc.jsonValue({ maxDepth: 2 }), fc.constantFrom('{{TITLE}}', 'a {{CONSTRUCTOR}} $1'))
  const property = fc.property(fc.uniqueArray(fc.tuple(names, values), { selector: ([name]) => name }), (entries) => {
    const data = Object.fromEntries(entries)
    const definition = { id: 's', fields: entries.map(([name]) => ({ name, type: 'string' as const })) }
    const { response } = generate({
      schema: { id: 's', revision: 1, definition },
      data,
      options: { includeMetadata: false },
      time: '',
    })
    const { template, placeholders } = JSON.parse(JSON.stringify(response)) as TemplateResponse
    return canonicalJson(hydrateTemplate(template, placeholders)) === canonicalJson(data)
  })
  t.doesNotThrow(() => fc.assert(property, { seed: 9 }))
  t.strictSame(hydrateTemplate(['{{A}} and {{ B }}{{C}}', 7], { A: '{{B}}', B: [1], C: null }), ['{{B}} and [1]', 7])
  t.throws(() => hydrateTemplate('{{toString}}', {}), /placeholder \{\{toString\}\}/)
})

t.test('the install command works in an empty folder, and the types come with it', async (t) => {
  const [program = '', ...words] = String((defined.hydrationLibrary as Json).installCommand).split(' ')
  const use =
    "import { hydrateTemplate } from '@mcp/template-runner'\nconsole.log(hydrateTemplate('{{A}}!', { A: 'Filled' }))"
  const cwd = writeFiles({ 'package.json': { type: 'module' }, 'use.ts': use })
  const run = promisify(execFile)
  await run(program, [...words, '--no-audit', '--noproxy=127.0.0.1', '--cache', join(cwd, 'cache')], { cwd })
  await run(
    process.execPath,
    [packagePath('node_modules/typescript/bin/tsc'), '--strict', '--skipLibCheck', '--module', 'nodenext', 'use.ts'],
    { cwd },
  )
  t.equal((await run(process.execPath, ['use.js'], { cwd })).stdout, 'Filled!\n')
})
