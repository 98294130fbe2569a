import type { Catalog } from '../definitions/catalog.js'
import type { Choose } from '../definitions/live.js'
import { keyOf, type Mention, notRegistered, type Resolved } from '../definitions/references.js'
import type { Envelope } from '../envelopes/schema.js'
import type { PromptWorkflow } from '../executions/core/stored.js'
import { invalid, MOST_PROBLEMS, refuseIfAny, under } from '../kernel/errors.js'
import type { RunJob } from '../kernel/job.js'
import type { JsonObject } from '../kernel/json.js'
import type { Message, Runtime } from '../kernel/shapes.js'
import { quote, suggest } from '../kernel/wording.js'
import { countTokensJob } from '../text/jobs.js'
import type { WorkflowDefinition } from '../workflows/schema.js'
import { bindArguments } from './arguments.js'
import { composeJob } from './compose.js'
import { whyModeUnusable } from './inspect.js'
import type { ExecutionMode, PromptDefinition } from './schema.js'
import { chainToWorkflow, workflowOf } from './to-workflow.js'

export interface Rendering {
  messages: Message[]
  tokenCount: number
  warnings: string[]
}

/** What executing a prompt runs: a registered workflow, or one made for the occasion. */
export interface Runnable {
  workflow: string | PromptWorkflow
  inputs: JsonObject
}

/**
 * `variables` has every declared argument. In `inputs` a missing optional one stays missing, so that a later prompt's
 * or a workflow's own default can apply.
 */
function bindOrRefuse(prompt: PromptDefinition, given: JsonObject): { variables: JsonObject; inputs: JsonObject } {
  const { variables, problems } = bindArguments(prompt.arguments ?? [], given)
  refuseIfAny(under('/inputs', problems))
  const present = Object.entries(variables).filter(([name, value]) => value !== null || Object.hasOwn(given, name))
  return { variables, inputs: Object.fromEntries(present) }
}

function refuseUnusableMode(prompt: PromptDefinition, mode: ExecutionMode, path: string): void {
  const message = whyModeUnusable(prompt, mode)
  if (message) throw invalid([{ path, message }])
}

/** What the prompt names and is not registered is a 400: the prompt itself was found. */
function findOrRefuse(mention: Mention, resolved: Resolved): unknown {
  const found = resolved[keyOf(mention)]
  if (!found) throw invalid([{ path: '', message: notRegistered(mention) }])
  return found.definition
}

function envelopeOf({ envelopeId }: PromptDefinition, resolved: Resolved): Envelope | undefined {
  if (envelopeId === undefined) return undefined
  return findOrRefuse({ kind: 'envelope', reference: envelopeId }, resolved) as Envelope
}

export class PromptService {
  readonly #catalog: Catalog
  readonly #run: RunJob

  constructor(catalog: Catalog, run: RunJob) {
    this.#catalog = catalog
    this.#run = run
  }

  async render(reference: string, given: JsonObject, runtime?: Runtime): Promise<Rendering> {
    const { definition: prompt, resolved } = await this.#catalog.open<PromptDefinition>('prompt', reference)
    const envelope = envelopeOf(prompt, resolved)
    const { inputs, variables: bound } = bindOrRefuse(prompt, given)
    // `inputs` as in a step, so that one template serves both.
    const variables = { inputs, input_data: inputs, ...bound }
    const wording = { template: prompt.template, system: prompt.system, envelope }
    const messages = await this.#run(composeJob, { wording, variables, runtime })

    const declared = prompt.arguments?.map(({ name }) => name) ?? []
    const undeclared = Object.keys(given).filter((name) => !declared.includes(name))
    const warnings = undeclared
      .slice(0, MOST_PROBLEMS)
      .map((name) => `The input ${quote(name)} is not a declared argument.${suggest(name, declared)}`)
    const texts = messages.map(({ content }) => content)
    return { messages, tokenCount: await this.#run(countTokensJob, texts), warnings }
  }

  async migrate(reference: string): Promise<WorkflowDefinition> {
    const { definition: prompt } = await this.#catalog.open<PromptDefinition>('prompt', reference)
    refuseUnusableMode(prompt, 'chain', '')
    return chainToWorkflow(prompt)
  }

  async toRunnable(
    reference: string,
    given: JsonObject,
    askedMode?: ExecutionMode,
    choose?: Choose,
  ): Promise<Runnable> {
    const found = await this.#catalog.open<PromptDefinition>('prompt', reference, choose)
    const { definition: prompt, revision, resolved } = found
    const mode = askedMode ?? prompt.executionMode ?? 'auto'
    refuseUnusableMode(prompt, mode, '/executionMode')
    const { inputs } = bindOrRefuse(prompt, given)
    const definition = workflowOf(found, mode)
    if (typeof definition === 'string') {
      findOrRefuse({ kind: 'workflow', reference: definition }, resolved)
      return { workflow: definition, inputs }
    }
    return { workflow: { revision, definition, prompt: { id: found.id, mode } }, inputs }
  }
}
