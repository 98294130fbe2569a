// Gives a case's execution its inputs, and afterwards tests what the case expects of it.
import { Fault } from '../../kernel/faults.js'
import { type JsonObject, toText } from '../../kernel/json.js'
import { clip } from '../../kernel/wording.js'
import { bindArguments } from '../../prompts/arguments.js'
import { expectationsOf } from '../../suites/cases.js'
import { conditionJob, schemaCheckJob } from '../../text/jobs.js'
import { at } from '../../workflows/graph.js'
import { type SuiteTrial, trialAt } from '../core/cases.js'
import type { Prepared } from '../core/inputs.js'
import type { CaseTarget } from './case.js'
import { refuseMisfit } from './settings.js'
import type { Preparation } from './step-type.js'

const LONGEST_QUOTE = 300

interface Ended {
  outcome: { status: string; result: unknown; error: { kind: string; message: string } | null }
  inputs: JsonObject
  steps: JsonObject
}

async function inputsOf(
  { given }: SuiteTrial,
  node: Required<CaseTarget>,
  { program, run }: Preparation,
): Promise<unknown> {
  const { variables, problems } = bindArguments(node.arguments, given.inputs ?? {})
  // As in an executed prompt, an optional argument that is missing stays so, and a later default can apply.
  const value = Object.fromEntries(
    Object.entries(variables).filter(([name, each]) => each !== null || Object.hasOwn(given.inputs ?? {}, name)),
  )
  const { inputSchema: schema } = at(program.flows, node.child)
  const checked = schema ? await run(schemaCheckJob, { schema, value, fillDefaults: true }) : { value, problems: [] }
  refuseMisfit('The inputs do not fit.', [...problems, ...checked.problems])
  return checked.value
}

async function reasonsAgainst({ suite, given }: SuiteTrial, ended: Ended, { run }: Preparation): Promise<string[]> {
  const { status, result, error } = ended.outcome
  const { status: expected = 'completed', metadata = {} } = given
  if (status !== expected)
    return [error ? `It failed (${error.kind}). ${error.message}` : 'It completed, and was to fail.']
  const variables = { result, error, steps: ended.steps, inputs: ended.inputs, metadata }
  const seen = clip(toText(error ?? result), LONGEST_QUOTE)
  const reasons: string[] = []
  for (const condition of expectationsOf(suite, given)) {
    try {
      if (!(await run(conditionJob, { condition, variables })))
        reasons.push(`Expected ${condition}. The ${error ? 'error' : 'result'} was: ${seen}`)
    } catch (fault) {
      if (!(fault instanceof Fault)) throw fault
      reasons.push(`Could not tell whether ${condition}. ${fault.message}`)
    }
  }
  return reasons
}

export async function prepareCase(
  { child, arguments: declared = [] }: CaseTarget,
  preparation: Preparation,
): Promise<Prepared> {
  const { command, program, variables, read, store } = preparation
  const trial = trialAt(program, variables.index as number)
  const { content, metadata = {} } = trial.given
  if (child === undefined) return { value: store({ content, metadata }) }
  if (!command.given) return { value: store(await inputsOf(trial, { child, arguments: declared }, preparation)) }

  const [ended] = (await read([command.given])) as [Ended]
  const reasons = await reasonsAgainst(trial, ended, preparation)
  if (reasons.length > 0) return { value: store(reasons), amount: reasons.length }
  return { value: trial.suite.gates?.length ? store({ content: ended.outcome.result, metadata }) : null }
}
