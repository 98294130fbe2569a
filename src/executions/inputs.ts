// An execution's inputs, and which of them its workflow's `inputSchema` filled in.
import { refuseIfAny, under } from '../kernel/errors.js'
import type { RunJob } from '../kernel/job.js'
import { type JsonObject, own } from '../kernel/json.js'
import { schemaCheckJob } from '../text/jobs.js'
import { at } from '../workflows/graph.js'
import type { Program } from '../workflows/program.js'
import type { Defaulted } from './core/stored.js'

export interface Inputs {
  values: JsonObject
  defaulted: Defaulted
}

const isHolder = (value: unknown): value is JsonObject => typeof value === 'object' && value !== null

function valueAt(root: unknown, path: string[]): unknown {
  return path.reduce((value, key) => (isHolder(value) ? own(value, key) : undefined), root)
}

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

/** Gives a fork the defaults of its own workflow in place of its source's. An input that has none any more keeps its value. */
export async function refillInputs(program: Program, { values, defaulted }: Inputs, run: RunJob): Promise<Inputs> {
  const { inputSchema: schema } = at(program.flows, 0)
  const without = (paths: Defaulted): JsonObject => {
    const rest = structuredClone(values)
    for (const path of paths) delete (valueAt(rest, path.slice(0, -1)) as JsonObject)[path.at(-1) ?? '']
    return rest
  }
  const trial = schema && (await run(schemaCheckJob, { schema, value: without(defaulted), fillDefaults: true }))
  const hasDefault = (path: string[]): boolean => valueAt(trial?.value, path) !== undefined
  const checked = await checkInputs(program, without(defaulted.filter(hasDefault)), run)
  return { ...checked, defaulted: [...checked.defaulted, ...defaulted.filter((path) => !hasDefault(path))] }
}
