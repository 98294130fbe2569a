// Replaying links a workflow anew, so a linker that gave another program would change what an old log means.
import t from 'tap'
import { isObject } from '#src/kernel/json.js'
import { link } from '#src/workflows/link.js'
import type { LinkedCase } from './link-corpus.js'
import { readJsonRecord, RELEASES } from './records.js'

/** Copies `value` with the fields that `keeps` accepts. A field is named by its path and types, as `.nodes(approval).expiresIn`. */
function filterFields(value: unknown, keeps: (field: string) => unknown, path = ''): unknown {
  if (Array.isArray(value)) return value.map((item) => filterFields(item, keeps, path))
  if (!isObject(value)) return value
  const owner = typeof value.type === 'string' ? `${path}(${value.type})` : path
  const kept = Object.entries(value).filter(([key, field]) => field !== undefined && keeps(`${owner}.${key}`))
  return Object.fromEntries(kept.map(([key, field]) => [key, filterFields(field, keeps, `${owner}.${key}`)]))
}

for (const release of RELEASES) {
  t.test(`workflows are linked as ${release} linked them, but for fields that it did not have`, async (t) => {
    const cases = readJsonRecord<LinkedCase[]>(release, 'programs.json')
    // A known field must also stay absent where it was, or a setting could gain a default unnoticed.
    const known = new Set<string>()
    for (const { program } of cases) filterFields(program, (field) => known.add(field))

    for (const { name, request, program } of cases) {
      const linkedToday = filterFields(link(request).program, (field) => known.has(field))
      t.strictSame(linkedToday, program, name)
    }
  })
}
