// The loops of an mcp-cli workflow: over a list, or round after round until a model says that it is enough.
import { quote } from '../../kernel/wording.js'
import type { WorkflowDefinition } from '../../workflows/schema.js'
import type { Step } from '../../workflows/step-schemas.js'
import type { Entry } from '../entry.js'
import { toId, toStepId } from '../names.js'
import { answerOf, OR_NOTHING, output, piped, plain, type Value } from '../nunjucks/liquid.js'
import type { Binding, Scope } from '../nunjucks/translate.js'
import {
  type Callee,
  type ConvertedStep,
  convertText,
  convertWith,
  declared,
  type StepContext,
  withId,
} from './context.js'
import { convertList } from './expressions.js'
import type { FailurePolicy } from './settings.js'

const DEFAULT_ROUNDS = 10
const ROUND = piped(plain('index'), ['plus: 1'], 'number')
const ROUND_BEFORE = piped(plain('last.output'), [OR_NOTHING], 'input')

const QUESTION = `Does this condition hold of the output below? Answer with one word, YES or NO.

Condition: {{ inputs.until }}

Output:
{{ steps.run.result }}`

/** Tests whether "yes" comes before any "no", since models put the word in bold and go on to explain. */
const SAYS_YES = `(steps.check.result | slugify | split: "-" | find_exp: "word", "word == 'yes' or word == 'no'") == "yes"`

export function isOverList(loop: Entry): boolean {
  return loop.at('mode').text() === 'iterate'
}

/** What `loop.…` means, given the round and the output that it is to stand for. */
export function loopVariable([name, fact, detail]: string[], round: Value, last: Value): Binding | undefined {
  if (name !== 'loop') return undefined
  if (fact === 'iteration') return declared(round, 2)
  if (fact === 'output') return declared(last, 2)
  return fact === 'last' && detail === 'output' ? declared(last, 3) : undefined
}

/** The number of the last round, from the `repeat` step with this id. */
export function lastRoundOf(repeatId: string): Value {
  return plain(`${answerOf(repeatId).start}.iteration`, 'number')
}

function overList(
  loop: Entry,
  callee: Callee,
  { onError }: FailurePolicy,
  context: StepContext,
): ConvertedStep | undefined {
  const list = convertList(loop.at('items'), context.scope)
  if (!list) return undefined
  const most = loop.at('max_iterations').number(1, 1e9)
  const own = new Map([
    ['item', plain('item', 'text')],
    ['index', plain('index', 'number')],
  ])
  const scope: Scope = (path) => {
    const [name = '', fact = ''] = path
    const value = own.get(name === 'loop' ? fact : name)
    return value
      ? declared(value, name === 'loop' ? 2 : 1)
      : (loopVariable(path, ROUND, plain('""')) ?? context.scope(path))
  }
  const facts = callee.readsLoop && { loop: { item: '{{ item }}', index: '{{ index }}', iteration: output(ROUND) } }
  // mcp-cli also hands the item over as the child's `input`.
  const inputs = {
    item: '{{ item }}',
    content: '{{ item }}',
    ...facts,
    ...convertWith(loop.at('with'), { ...context, scope }),
  }
  const step = { type: 'workflow', config: { workflowId: callee.id, inputs }, onError }
  const items = output(most === undefined ? list : piped(list, [`slice: 0, ${most}`]))
  return {
    steps: [withId(context.id, { type: 'for_each', config: { items, concurrency: 1, step }, onError })],
    names: [],
  }
}

/** One round. With `onError`, a round that fails hands on the output of the one before, and the loop goes on. */
function roundWorkflow(
  callee: Callee,
  hasUntil: boolean,
  { onError, retries }: FailurePolicy,
  { file, id }: StepContext,
): WorkflowDefinition {
  const { model, timeout } = file.defaults
  const run: Step = {
    id: 'run',
    type: 'workflow',
    config: { workflowId: callee.id, inputs: '{{ inputs.with }}' },
    onError,
  }
  const check: Step = {
    id: 'check',
    type: 'prompt',
    when: onError && "steps.run.status == 'completed'",
    config: { prompt: QUESTION, model, temperature: 0, timeout },
    retries,
    onError,
  }
  return {
    id: file.importing.ids.workflow(toId(`${file.id}-${id}-round`)),
    description: `One round of the loop "${id}" in the workflow "${file.id}".`,
    steps: hasUntil ? [run, check] : [run],
    result: {
      output: onError ? '{{ steps.run.result | default: inputs.before }}' : '{{ steps.run.result }}',
      iteration: '{{ inputs.iteration }}',
      done: hasUntil && `{{ ${SAYS_YES} }}`,
    },
  }
}

function inRounds(
  loop: Entry,
  callee: Callee,
  policy: FailurePolicy,
  context: StepContext,
  repeatId: string,
): ConvertedStep {
  const inside: StepContext = {
    ...context,
    scope: (path) => loopVariable(path, ROUND, ROUND_BEFORE) ?? context.scope(path),
  }
  const [iteration, before] = [output(ROUND), output(ROUND_BEFORE)]
  const maxIterations = loop.at('max_iterations').number(1, 1e9) ?? DEFAULT_ROUNDS
  const until = convertText(loop.at('until'), inside)
  // With nothing else to go on, a round works on the output of the one before.
  const given = loop.has('with') ? convertWith(loop.at('with'), inside) : { content: before }
  const facts = callee.readsLoop && { loop: { iteration, last: { output: before } } }
  const round = roundWorkflow(callee, until !== undefined, policy, context)
  context.file.rounds.push(round)

  const inputs = { with: { ...facts, ...given }, until, iteration, ...(policy.onError && { before }) }
  const config = {
    step: { type: 'workflow', config: { workflowId: round.id, inputs } },
    // Our `repeat` fails when it runs out of rounds, where this loop completes.
    until: `result.done or result.iteration >= ${maxIterations}`,
    maxIterations,
  }
  const value = `{{ ${answerOf(repeatId).start}.output }}`
  return {
    steps: [
      withId(repeatId, { type: 'repeat', config }),
      withId(context.id, { type: 'transform', config: { value } }, [repeatId]),
    ],
    names: [],
  }
}

export function claimRepeatId({ file, id }: Pick<StepContext, 'file' | 'id'>): string {
  return file.claimStepId(toStepId(`${id}-rounds`))
}

export function convertLoop(loop: Entry, policy: FailurePolicy, context: StepContext): ConvertedStep | undefined {
  const callee = context.file.findCallee(loop.at('workflow'))
  if (!callee) return undefined
  if (isOverList(loop)) return overList(loop, callee, policy, context)
  const mode = loop.at('mode').text() ?? 'refine'
  if (mode !== 'refine') loop.at('mode').report(`Left out: the mode ${quote(mode)}. The loop goes in rounds.`)
  return inRounds(loop, callee, policy, context, context.repeatId ?? claimRepeatId(context))
}
