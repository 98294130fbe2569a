// An execution's inputs, and which of them its workflow's `inputSchema` filled in.
import { refuseIfAny, under } from '../kernel/errors.js'
import type { RunJob } from '../kernel/job.js'
import { type JsonObject, toPointer, valueAt } from '../kernel/json.js'
import { schemaCheckJob } from '../text/jobs.js'
import { at } from '../workflows/graph.js'
import type { Program } from '../workflows/program.js'
import type { Defaulted } from './core/stored.js'

export interface Inputs {
  values: JsonObject
  defaulted: Defaulted
}

const isHolder = (value: unknown): value is JsonObject => typeof value === 'object' && value !== null

/** The places where `filled` has something and `given` has nothing. */
function additions(given: unknown, filled: unknown, path: string[] = [], found: Defaulted = []): Defaulted {
  if (!isHolder(given) || !isHolder(filled) || given === filled) return found
  for (const key of Object.keys(filled)) {
    if (!Object.hasOwn(given, key)) found.push([...path, key])
    else if (isHolder(given[key])) additions(given[key], filled[key], [...path, key], found)
  }
  return found
}

/** Refuses inputs that do not fit the workflow, and fills in its defaults. */
export async function checkInputs(program: Program, given: JsonObject, run: RunJob): Promise<Inputs> {
  const { inputSchema: schema } = at(program.flows, 0)
  if (!schema) return { values: given, defaulted: [] }
  const { value, problems } = await run(schemaCheckJob, { schema, value: given, fillDefaults: true })
  refuseIfAny(under('/inputs', problems))
  return { values: value as JsonObject, defaulted: additions(given, value) }
}

function without(values: JsonObject, places: Defaulted): JsonObject {
  const rest = structuredClone(values)
  for (const place of places) {
    const holder = valueAt(rest, place.slice(0, -1))
    if (isHolder(holder)) delete holder[place.at(-1) ?? '']
  }
  return rest
}

/**
 * Gives a fork the defaults of its own workflow in place of its source's. An input that has none any more keeps its
 * value, unless the workflow now refuses that: the caller never sent it, and could not take it back.
 */
export async function refillInputs(program: Program, { values, defaulted }: Inputs, run: RunJob): Promise<Inputs> {
  const { inputSchema: schema = {} } = at(program.flows, 0)
  const fill = (value: JsonObject) => run(schemaCheckJob, { schema, value, fillDefaults: true })
  const given = without(values, defaulted)
  const kept: Defaulted = []
  // From the outside in, since a field gets its default only once its holder is there.
  for (const depth of new Set(defaulted.map(({ length }) => length).toSorted((a, b) => a - b))) {
    const { value: filled } = await fill(structuredClone(given))
    const outer = without(
      values,
      defaulted.filter(({ length }) => length > depth),
    )
    for (const place of defaulted.filter(({ length }) => length === depth)) {
      const holder = valueAt(given, place.slice(0, -1))
      if (!isHolder(holder) || valueAt(filled, place) !== undefined) continue
      holder[place.at(-1) ?? ''] = valueAt(outer, place)
      kept.push(place)
    }
  }
  const { problems } = kept.length > 0 ? await fill(structuredClone(given)) : { problems: [] }
  const refused = kept.filter((place) => {
    const pointer = `${toPointer(place)}/`
    return problems.some(({ path }) => `${path}/`.startsWith(pointer))
  })
  const checked = await checkInputs(program, without(given, refused), run)
  return { ...checked, defaulted: [...checked.defaulted, ...kept.filter((place) => !refused.includes(place))] }
}
