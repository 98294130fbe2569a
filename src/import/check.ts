// The last word before a definition is written: the checks that the service makes, on the very text of the file.
import { stringify } from 'yaml'
import { inspectGateJob } from '../gates/jobs.js'
import { GateDefinition } from '../gates/schema.js'
import { describeProblem, type Problem, refusalsAmong } from '../kernel/errors.js'
import { canonicalJson } from '../kernel/json.js'
import { type Limits, nameLimit } from '../kernel/limits.js'
import { checkShape, checkStorable } from '../kernel/validation.js'
import { quote } from '../kernel/wording.js'
import { CALLER } from '../models/directory.js'
import { inspectPromptJob } from '../prompts/inspect.js'
import { PromptDefinition } from '../prompts/schema.js'
import { readYaml } from '../text/yaml.js'
import { link } from '../workflows/link.js'
import { WorkflowDefinition } from '../workflows/schema.js'
import type { Imported } from './imported.js'

const SHAPES = { workflow: WorkflowDefinition, prompt: PromptDefinition, gate: GateDefinition }

/** What it lacks of other definitions, providers or servers is only a warning, so it is linked with none. */
function inspectWorkflow(definition: WorkflowDefinition, limits: Limits): Problem[] {
  if (definition.steps.length > limits.workflowSteps)
    return [{ path: '/steps', message: `They pass ${nameLimit(limits, 'workflowSteps')}.` }]
  const models = { providers: [], defaultModel: CALLER, prices: {} }
  const root = { id: definition.id, revision: 0, definition }
  const { problems } = link({ root, resolved: {}, models, services: [], mcpServers: [], model: CALLER, isGated: true })
  return problems.filter(({ level, caveat }) => level === 'fault' || caveat)
}

function findProblems(imported: Imported, limits: Limits): Problem[] {
  const misshapen = checkShape(SHAPES[imported.kind], imported.definition)
  if (misshapen.length > 0) return misshapen
  if (imported.kind === 'workflow') return inspectWorkflow(imported.definition, limits)
  return imported.kind === 'prompt'
    ? inspectPromptJob.run(imported.definition, limits)
    : inspectGateJob.run(imported.definition, limits)
}

/** Blocks of text read best, but do not hold every mix of blanks and line breaks. Quotation marks do. */
function toYaml(definition: object, limits: Limits): string {
  const options = { lineWidth: 0, aliasDuplicateObjects: false, blockQuote: 'literal' } as const
  const text = stringify(definition, options)
  const isFaithful = canonicalJson(readYaml(text, [], limits).value) === canonicalJson(definition)
  return isFaithful ? text : stringify(definition, { ...options, defaultStringType: 'QUOTE_DOUBLE' })
}

/** Throws when the service would refuse it. */
export function toCheckedYaml(imported: Imported, limits: Limits): string {
  const unstorable = checkStorable(imported.definition, limits)
  // By way of JSON, which drops the keys that hold nothing.
  const bare = { ...imported, definition: JSON.parse(JSON.stringify(imported.definition)) as object } as Imported
  const [problem] = unstorable.length > 0 ? unstorable : refusalsAmong(findProblems(bare, limits))
  const refusal = `The ${imported.kind} ${quote(imported.definition.id)} would not be valid.`
  if (problem) throw new Error(`${refusal} ${describeProblem(problem)}`)
  const text = toYaml(bare.definition, limits)
  if (Buffer.byteLength(text) > limits.bodyBytes)
    throw new Error(`${refusal} It passes ${nameLimit(limits, 'bodyBytes')}.`)
  return text
}
