// Keeps a release from being recorded without a case of each step type, requirement type, status, event and column.
import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import Sqlite from 'better-sqlite3'
import { fromRow } from '#src/executions/log-row.js'
import type { Execution, ExecutionGraph } from '#src/executions/schema.js'
import { REQUIREMENT_TYPES } from '#src/gates/requirements/index.js'
import { valueAt } from '#src/kernel/json.js'
import { packagePath } from '#src/kernel/package.js'
import { type Api, dataOf, type Json } from '../support/api.js'
import { OPENAPI } from '../support/contract.js'
import { writeFiles } from '../support/service.js'
import type { LinkedCase } from './link-corpus.js'

const { InnerStep, Execution: ExecutionShape } = OPENAPI.components.schemas
const STEP_TYPES = (valueAt(InnerStep, ['oneOf']) as Json[]).map(
  (step) => valueAt(step, ['properties', 'type', 'const']) as string,
)
const EXECUTION_STATUSES = valueAt(ExecutionShape, ['properties', 'status', 'enum']) as string[]
/** The events are declared only as a type, so their names are read from its source. */
const EVENT_TYPES =
  readFileSync(packagePath('src/executions/core/stored.ts'), 'utf8').match(/(?<=^ {2}')\w+\.\w+(?=':)/gm) ?? []
/** One is about files that a record does not have, and the other is empty on SQLite. */
const UNRECORDED_TABLES = ['definition_files', 'payloads']

function assertAllFound(wanted: string[], found: unknown[], complaint: string): void {
  assert.ok(wanted.length > 0)
  const missing = wanted.filter((each) => !found.includes(each))
  assert.ok(missing.length === 0, `${complaint}: ${missing.join(', ')}`)
}

export function assertEveryType(cases: LinkedCase[]): void {
  const nodes = cases.flatMap(({ program }) => program.nodes)
  const requirements = nodes.flatMap(({ gates }) => gates).flatMap(({ gate }) => gate.definition.requirements)
  const typesOf = (all: { type: string }[]): string[] => all.map(({ type }) => type)
  assertAllFound(STEP_TYPES, typesOf(nodes), 'No workflow of the corpus has these steps')
  assertAllFound(typesOf(REQUIREMENT_TYPES), typesOf(requirements), 'No gate of the corpus has these requirements')
}

async function typeOfCurrentStep(api: Api, { executionId, currentStep }: Execution): Promise<string | undefined> {
  const { steps } = dataOf(await api.get<ExecutionGraph>(`/executions/${executionId}/graph`))
  return steps.find(({ stepId }) => stepId === currentStep)?.type
}

export async function assertStoppedEverywhere(api: Api): Promise<void> {
  const executions = await api.list<Execution>('/executions?per_page=200')
  const stoppedAt = await Promise.all(executions.map((each) => typeOfCurrentStep(api, each)))
  assertAllFound(STEP_TYPES, stoppedAt, 'No execution is stopped at these steps')
  assert.deepEqual(new Set(executions.map(({ status }) => status)), new Set(EXECUTION_STATUSES))
}

/** Between them, the SQLite databases must have a value in every column, and every type of event in a log. */
export function assertNothingUnstored(databases: Buffer[]): void {
  const [columns, filled, events]: [string[], string[], string[]] = [[], [], []]
  for (const database of databases) {
    const db = new Sqlite(join(writeFiles({ 'test.db': database }), 'test.db'))
    const valuesOf = (query: string): string[] => db.prepare<[], string>(query).pluck().all()
    for (const table of valuesOf("select name from sqlite_schema where type = 'table'")) {
      if (UNRECORDED_TABLES.includes(table)) continue
      for (const column of valuesOf(`select name from pragma_table_info('${table}')`)) {
        columns.push(`${table}.${column}`)
        if (valuesOf(`select 1 from ${table} where "${column}" is not null`).length > 0)
          filled.push(`${table}.${column}`)
      }
    }
    events.push(...valuesOf('select events from execution_log').flatMap((row) => fromRow(row).map(({ type }) => type)))
    db.close()
  }
  assertAllFound([...new Set([...columns, ...EVENT_TYPES])], [...filled, ...events], 'No database has these')
}
