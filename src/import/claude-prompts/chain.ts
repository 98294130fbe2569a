// A chain: the workflow that `migrate` makes, with what the steps hand each other spelt out.
import type { JsonObject } from '../../kernel/json.js'
import type { Argument } from '../../prompts/schema.js'
import { chainToWorkflow } from '../../prompts/to-workflow.js'
import { BUILT_IN_VARIABLES } from '../../workflows/program.js'
import type { WorkflowDefinition } from '../../workflows/schema.js'
import type { Step } from '../../workflows/step-schemas.js'
import { unlessEmpty } from '../imported.js'
import { answerOf, inputNamed, OR_NOTHING, output, parsed, piped, type Value } from '../nunjucks/liquid.js'
import type { ChainStep, SourcePrompt } from './source.js'

/** A step, with its names turned into ids. */
export interface ResolvedStep extends Omit<ChainStep, 'gates'> {
  promptId: string
  /** The arguments of its prompt. It has none when the prompt is missing. */
  arguments: Argument[]
  gates: string[]
}

interface ChainState {
  declared: Map<string, Argument>
  /** The inputs that steps read and the chain does not declare. */
  undeclared: Set<string>
  /** The ids of the steps so far. */
  earlier: string[]
  /** For each name of an answer, the id of its step. */
  answers: Map<string, string>
}

const PREVIOUS = ['previous_message', 'previous_step_output']
const NUMBERED = /^step(\d+)_result$/

function findAnswer(name: string, { earlier, answers }: ChainState): Value | undefined {
  const stepId =
    answers.get(name) ?? (PREVIOUS.includes(name) ? earlier.at(-1) : earlier[Number(NUMBERED.exec(name)?.[1]) - 1])
  return stepId === undefined ? undefined : answerOf(stepId)
}

function readInput(name: string, { declared, undeclared }: ChainState): Value {
  const input = declared.get(name)
  if (!input) undeclared.add(name)
  const mayBeAbsent = input && !input.required && input.default === undefined
  return mayBeAbsent ? piped(inputNamed(name), [OR_NOTHING], 'input') : inputNamed(name)
}

/** For an argument that the step does not map. Undefined when the input of its name will do, or nothing. */
function supply({ name, type, required, default: fallback }: Argument, state: ChainState): Value | undefined {
  const answer = findAnswer(name, state)
  if (answer) return answer
  const input = state.declared.get(name)
  const isHidden = BUILT_IN_VARIABLES.includes(name)
  const isNeeded = required && fallback === undefined
  if (input) {
    const mayBeText = type !== undefined && type !== 'string' && input.type !== type && fallback === undefined
    return isHidden || mayBeText || (isNeeded && !input.required) ? readInput(name, state) : undefined
  }
  const before = state.earlier.at(-1)
  if (isNeeded && before !== undefined) return answerOf(before)
  return isNeeded || isHidden ? readInput(name, state) : undefined
}

function inputsOf(link: ResolvedStep, state: ChainState): JsonObject | undefined {
  const values = new Map<string, Value>()
  for (const [name, written] of link.inputMapping) {
    const source = written.replace(/^\{\{(.*)\}\}$/, '$1').trim()
    values.set(name, findAnswer(source, state) ?? readInput(source, state))
  }
  for (const argument of link.arguments) {
    const value = values.get(argument.name) ?? supply(argument, state)
    // Our prompts hold an argument to its type, and an answer is text.
    if (value) values.set(argument.name, (argument.type ?? 'string') === 'string' ? value : parsed(value))
  }
  return values.size > 0 ? Object.fromEntries([...values].map(([name, value]) => [name, output(value)])) : undefined
}

function inputSchemaOf({ declared, undeclared }: ChainState): JsonObject | undefined {
  const inputs = [...declared.values()]
  const properties = [
    ...inputs.map(({ name, type, description, default: fallback }) => [name, { type, description, default: fallback }]),
    ...[...undeclared].map((name) => [name, { default: '' }]),
  ]
  const required = unlessEmpty(
    inputs.filter((input) => input.required && input.default === undefined).map(({ name }) => name),
  )
  return properties.length > 0 ? { type: 'object', properties: Object.fromEntries(properties), required } : undefined
}

/** The chain's own `gates` judge what it ends on, which is its last step's answer. */
export function convertChain(
  id: string,
  chain: SourcePrompt,
  links: ResolvedStep[],
  gates: string[],
): WorkflowDefinition {
  const { name, description, version, metadata } = chain.fields
  const chainSteps = links.map(({ promptId, stepName }) => ({ promptId, stepName }))
  const migrated = chainToWorkflow({ id: chain.name, name, template: '', chainSteps })
  const declared = new Map(chain.arguments.map((argument) => [argument.name, argument]))
  const state: ChainState = { declared, undeclared: new Set(), earlier: [], answers: new Map() }
  const keys = new Set(links.flatMap(({ outputMapping }) => outputMapping.map(([key]) => key)))
  const namesSomething = (word: string): boolean =>
    keys.has(word) || declared.has(word) || state.answers.has(word) || PREVIOUS.includes(word) || NUMBERED.test(word)

  const steps = migrated.steps.map((step, index) => {
    const link = links[index] as ResolvedStep
    const config = { ...step.config, inputs: inputsOf(link, state) }
    state.earlier.push(step.id)
    for (const [key, value] of link.outputMapping) {
      state.answers.set(key, step.id)
      if (!namesSomething(value)) state.answers.set(value, step.id)
    }
    const judging = new Set([...link.gates, ...(index === links.length - 1 ? gates : [])])
    return { ...step, config, gates: unlessEmpty([...judging]) } as Step
  })
  return {
    id,
    name: migrated.name,
    description,
    version: version ?? migrated.version,
    inputSchema: inputSchemaOf(state),
    steps,
    retryPolicy: migrated.retryPolicy,
    result: output(answerOf(state.earlier.at(-1) ?? '')),
    metadata,
  }
}
