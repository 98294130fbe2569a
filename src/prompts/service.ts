import type { Catalog } from '../definitions/catalog.js'
import { keyOf, type Mention, notRegistered, type Resolved } from '../definitions/references.js'
import type { Envelope } from '../envelopes/schema.js'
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
import { chainToWorkflow, promptToWorkflow } from './to-workflow.js'

export interface Rendering {
  messages: Message[]
  tokenCount: number
  warnings: string[]
}

/** What executing a prompt runs: a registered workflow, or one made for the occasion. */
export interface Runnable {
  workflow: string | { revision: number; definition: WorkflowDefinition }
  inputs: JsonObject
}

function bindOrRefuse(prompt: PromptDefinition, inputs: JsonObject): JsonObject {
  const { variables, problems } = bindArguments(prompt.arguments ?? [], inputs)
  refuseIfAny(under('/inputs', problems))
  return variables
}

function refuseUnusableMode(prompt: PromptDefinition, mode: ExecutionMode, path: string): void {
  const message = whyModeUnusable(prompt, mode)
  if (message) refuseIfAny([{ path, message }])
}

function envelopeOf({ envelopeId }: PromptDefinition, resolved: Resolved): Envelope | undefined {
  if (envelopeId === undefined) return undefined
  const mention: Mention = { kind: 'envelope', reference: envelopeId }
  const found = resolved[keyOf(mention)]
  if (!found) throw invalid([{ path: '', message: notRegistered(mention) }])
  return found.definition as Envelope
}

export class PromptService {
  readonly #catalog: Catalog
  readonly #run: RunJob

  constructor(catalog: Catalog, run: RunJob) {
    this.#catalog = catalog
    this.#run = run
  }

  async render(reference: string, inputs: JsonObject, runtime?: Runtime): Promise<Rendering> {
    const { definition: prompt, resolved } = await this.#catalog.open<PromptDefinition>('prompt', reference)
    const envelope = envelopeOf(prompt, resolved)
    // `inputs` as in a step, so that one template serves both.
    const variables = { inputs, input_data: inputs, ...bindOrRefuse(prompt, inputs) }
    const wording = { template: prompt.template, system: prompt.system, envelope }
    const messages = await this.#run(composeJob, { wording, variables, runtime })

    const declared = prompt.arguments?.map(({ name }) => name) ?? []
    const undeclared = Object.keys(inputs).filter((name) => !declared.includes(name))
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

  async toRunnable(reference: string, given: JsonObject, askedMode?: ExecutionMode): Promise<Runnable> {
    const found = await this.#catalog.open<PromptDefinition>('prompt', reference)
    const { definition: prompt, revision } = found
    const mode = askedMode ?? prompt.executionMode ?? 'auto'
    refuseUnusableMode(prompt, mode, '/executionMode')
    // A missing optional argument stays missing, so that a later prompt's or a workflow's own default can apply.
    const bound = Object.entries(bindOrRefuse(prompt, given)).filter(
      ([name, value]) => value !== null || Object.hasOwn(given, name),
    )
    const inputs = Object.fromEntries(bound)
    if (prompt.workflowId !== undefined && (mode === 'workflow' || mode === 'auto'))
      return { workflow: prompt.workflowId, inputs }
    const definition = prompt.chainSteps && mode !== 'template' ? chainToWorkflow(prompt) : promptToWorkflow(found)
    return { workflow: { revision, definition }, inputs }
  }
}
