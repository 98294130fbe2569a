// Before a definition is written, makes the checks that the service would make on it.
import { stringify } from 'yaml'
import { inspectGateJob } from '../gates/jobs.js'
import { GateDefinition } from '../gates/schema.js'
import { describeProblem, type Problem, refusalsAmong } from '../kernel/errors.js'
import { canonicalJson } from '../kernel/json.js'
import { DEFAULT_LIMITS, nameLimit } from '../kernel/limits.js'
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

/** Links the workflow alone, since a missing definition, provider or server is only a warning. */
function inspectWorkflow(definition: WorkflowDefinition): Problem[] {
  if (definition.steps.length > DEFAULT_LIMITS.workflowSteps)
    return [{ path: '/steps', message: `They pass ${nameLimit(DEFAULT_LIMITS, 'workflowSteps')}.` }]
  const models = { providers: [], defaultModel: CALLER, prices: {} }
  const root = { id: definition.id, revision: 0, definition }
  const { problems } = link({ root, resolved: {}, models, services: [], mcpServers: [], model: CALLER, isGated: true })
  return problems.filter(({ level, caveat }) => level === 'fault' || caveat)
}

function findProblems(imported: Imported): Problem[] {
  const misshapen = checkShape(SHAPES[imported.kind], imported.definition)
  if (misshapen.length > 0) return misshapen
  if (imported.kind === 'workflow') return inspectWorkflow(imported.definition)
  return imported.kind === 'prompt'
    ? inspectPromptJob.run(imported.definition, DEFAULT_LIMITS)
    : inspectGateJob.run(imported.definition, DEFAULT_LIMITS)
}

/** Blocks of text read best, but do not hold every mix of blanks and line breaks. Quotation marks do. */
function toYaml(definition: object): string {
  const options = { lineWidth: 0, aliasDuplicateObjects: false, blockQuote: 'literal' } as const
  const text = stringify(definition, options)
  const isFaithful = canonicalJson(readYaml(text, [], DEFAULT_LIMITS).value) === canonicalJson(definition)
  return isFaithful ? text : stringify(definition, { ...options, defaultStringType: 'QUOTE_DOUBLE' })
}

/** Throws when the service would refuse it. */
export function toCheckedYaml(imported: Imported): string {
  const unstorable = checkStorable(imported.definition, DEFAULT_LIMITS)
  // A round trip through JSON drops the keys that are undefined.
  const bare = { ...imported, definition: JSON.parse(JSON.stringify(imported.definition)) as object } as Imported
  const [problem] = unstorable.length > 0 ? unstorable : refusalsAmong(findProblems(bare))
  const refusal = `The ${imported.kind} ${quote(imported.definition.id)} would not be valid.`
  if (problem) throw new Error(`${refusal} ${describeProblem(problem)}`)
  const text = toYaml(bare.definition)
  if (Buffer.byteLength(text) > DEFAULT_LIMITS.bodyBytes)
    throw new Error(`${refusal} It passes ${nameLimit(DEFAULT_LIMITS, 'bodyBytes')}.`)
  return text
}
