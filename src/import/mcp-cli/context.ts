// What the steps of one mcp-cli file share while they are converted.
import { isObject, type JsonObject, mapValues } from '../../kernel/json.js'
import { quote } from '../../kernel/wording.js'
import { inspect } from '../../text/liquid/inspect.js'
import type { WorkflowDefinition } from '../../workflows/schema.js'
import type { Config, InnerStep, Step } from '../../workflows/step-schemas.js'
import type { Entry } from '../entry.js'
import type { ImportContext } from '../imported.js'
import type { Claim } from '../names.js'
import { inputNamed, type Value } from '../nunjucks/liquid.js'
import { convertTemplate } from '../nunjucks/template.js'
import type { Binding, Scope } from '../nunjucks/translate.js'
import type { FailurePolicy, Provider } from './settings.js'

export interface Callee {
  id: string
  /** Whether it reads `loop.…`, which a loop must then pass to it as an input. */
  readsLoop: boolean
}

export interface FileContext {
  id: string
  importing: ImportContext
  claimStepId: Claim
  /** The inputs that the file declares, with their defaults. */
  variables: Map<string, unknown>
  defaults: Config<'prompt'>
  provider: Provider
  policy: FailurePolicy
  /** The workflow that `naming` names, which need not be in this import. */
  findCallee: (naming: Entry) => Callee | undefined
  /** The workflows that its loops need. */
  rounds: WorkflowDefinition[]
}

/** Where a step is converted. */
export interface StepContext {
  file: FileContext
  scope: Scope
  /** The id of the step that is to hold the answer. */
  id: string
  /** The id of a loop's `repeat` step, where other steps need to know it beforehand. */
  repeatId?: string
}

/** What one step of the source becomes. Steps with no `dependencies` start it, and the last holds its answer. */
export interface ConvertedStep {
  steps: Step[]
  /** Names besides its own that later steps may read, each with the id of its step. */
  names: [string, string][]
}

export function withId(id: string, step: InnerStep, dependencies?: string[]): Step {
  return { id, ...step, dependencies }
}

export function nameOf(step: Entry): string | undefined {
  return step.at('name').text()
}

export function describeStep(step: Entry): string {
  const name = nameOf(step)
  return name === undefined ? 'a step' : `the step ${quote(name)}`
}

export function declared(value: Value, length = 1): Binding {
  return { value, length, isDeclared: true }
}

/** `findAnswer` gives the answer that a name stands for. Any other name is an input. */
export function scopeOf({ variables }: FileContext, findAnswer: (name: string) => Value | undefined): Scope {
  return ([name = '']) => {
    const value = name === 'stdin' || name === 'input_data' ? inputNamed('content') : findAnswer(name)
    return value ? declared(value) : { value: inputNamed(name), isDeclared: variables.has(name) }
  }
}

export function convertText(entry: Entry, { scope, file }: StepContext): string | undefined {
  const passage = entry.passage()
  return passage && convertTemplate(passage, { scope, report: file.importing.library.report }).liquid
}

function convertValue(entry: Entry, context: StepContext): unknown {
  if (Array.isArray(entry.value)) return entry.list().map((item) => convertValue(item, context))
  if (isObject(entry.value)) return mapValues(entry.value, (_value, key) => convertValue(entry.at(key), context))
  return typeof entry.value === 'string' ? (convertText(entry, context) ?? '') : (entry.take() ?? '')
}

/** The inputs that a `with` gives a child. */
export function convertWith(entry: Entry, context: StepContext): JsonObject {
  return Object.fromEntries(
    entry.members().map(([name, value]) => [name === 'input' ? 'content' : name, convertValue(value, context)]),
  )
}

/** The keys of `inputs` or of `steps` that converted steps read. Tags that were kept as text do not count. */
export function variablesRead(holder: 'inputs' | 'steps', steps: Step[]): Set<string> {
  const uses = steps.flatMap(({ when, config }) => [
    ...inspect('condition', when, '').uses,
    ...inspect('template', config, '').uses,
  ])
  return new Set(uses.flatMap(({ read: [name, key] }) => (name === holder && key !== undefined ? key : [])))
}
