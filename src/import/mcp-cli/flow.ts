// What the steps of one mcp-cli file share while they are converted.
import { isObject, type JsonObject, mapValues } from '../../kernel/json.js'
import { quote } from '../../kernel/wording.js'
import { inspect } from '../../text/liquid/inspect.js'
import type { WorkflowDefinition } from '../../workflows/schema.js'
import type { Config, InnerStep, Step } from '../../workflows/step-schemas.js'
import type { Entry } from '../entry.js'
import type { Importing } from '../imported.js'
import type { Claim } from '../names.js'
import { inputNamed, type Value } from '../nunjucks/liquid.js'
import { convertTemplate } from '../nunjucks/template.js'
import type { Meaning, Scope } from '../nunjucks/translate.js'
import type { Failing, Provider } from './settings.js'

export interface Callee {
  id: string
  /** It speaks of `loop.`, which a loop then has to hand it. */
  readsLoop: boolean
}

export interface Flow {
  id: string
  importing: Importing
  claimStepId: Claim
  /** The inputs that the file declares, with their defaults. */
  variables: Map<string, unknown>
  defaults: Config<'prompt'>
  provider: Provider
  failing: Failing
  /** The workflow that `naming` names, which need not be in this import. */
  findCallee: (naming: Entry) => Callee | undefined
  /** The workflows that its loops need. */
  rounds: WorkflowDefinition[]
}

/** Where a step is converted. */
export interface Site {
  flow: Flow
  scope: Scope
  /** The id of the step that is to hold the answer. */
  id: string
  /** The id of a loop's `repeat` step, where other steps need to know it beforehand. */
  repeatId?: string
}

/** What one step of the source becomes. Steps with no `dependencies` start it, and the last holds its answer. */
export interface Piece {
  steps: Step[]
  /** Names besides its own that later steps may read, each with the id of its step. */
  names: [string, string][]
}

export function placed(id: string, step: InnerStep, dependencies?: string[]): Step {
  return { id, ...step, dependencies }
}

export function nameOf(step: Entry): string | undefined {
  return step.at('name').text()
}

export function describeStep(step: Entry): string {
  const name = nameOf(step)
  return name === undefined ? 'a step' : `the step ${quote(name)}`
}

export function declared(value: Value, length = 1): Meaning {
  return { value, length, isDeclared: true }
}

/** `findAnswer` gives the answer that a name stands for. Any other name is an input. */
export function scopeOf({ variables }: Flow, findAnswer: (name: string) => Value | undefined): Scope {
  return ([name = '']) => {
    const value = name === 'stdin' || name === 'input_data' ? inputNamed('content') : findAnswer(name)
    return value ? declared(value) : { value: inputNamed(name), isDeclared: variables.has(name) }
  }
}

export function convertText(entry: Entry, { scope, flow }: Site): string | undefined {
  const passage = entry.passage()
  return passage && convertTemplate(passage, { scope, report: flow.importing.library.report }).liquid
}

function convertValue(entry: Entry, site: Site): unknown {
  if (Array.isArray(entry.value)) return entry.list().map((item) => convertValue(item, site))
  if (isObject(entry.value)) return mapValues(entry.value, (_value, key) => convertValue(entry.at(key), site))
  return typeof entry.value === 'string' ? (convertText(entry, site) ?? '') : (entry.take() ?? '')
}

/** The inputs that a `with` gives a child. */
export function convertWith(entry: Entry, site: Site): JsonObject {
  return Object.fromEntries(
    entry.members().map(([name, value]) => [name === 'input' ? 'content' : name, convertValue(value, site)]),
  )
}

/** The keys of `inputs` or of `steps` that converted steps read. Asking the Liquid leaves out what stayed text. */
export function variablesRead(holder: 'inputs' | 'steps', steps: Step[]): Set<string> {
  const uses = steps.flatMap(({ when, config }) => [
    ...inspect('condition', when, '').uses,
    ...inspect('template', config, '').uses,
  ])
  return new Set(uses.flatMap(({ read: [name, key] }) => (name === holder && key !== undefined ? key : [])))
}
