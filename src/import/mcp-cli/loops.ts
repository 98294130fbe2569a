// The loops of an mcp-cli workflow: over a list, or round after round until a model says that it is enough.
import { quote } from '../../kernel/wording.js'
import type { WorkflowDefinition } from '../../workflows/schema.js'
import type { Step } from '../../workflows/step-schemas.js'
import type { Entry } from '../entry.js'
import { toId, toStepId } from '../names.js'
import { answerOf, OR_NOTHING, output, piped, plain, type Value } from '../nunjucks/liquid.js'
import type { Meaning, Scope } from '../nunjucks/translate.js'
import { convertList } from './expressions.js'
import { type Callee, convertText, convertWith, declared, type Piece, placed, type Site } from './flow.js'
import type { Failing } from './settings.js'

const DEFAULT_ROUNDS = 10
const ROUND = piped(plain('index'), ['plus: 1'], 'number')
const ROUND_BEFORE = piped(plain('last.output'), [OR_NOTHING], 'input')

const QUESTION = `Does this condition hold of the output below? Answer with one word, YES or NO.

Condition: {{ inputs.until }}

Output:
{{ steps.run.result }}`

/** Whichever of the two words comes first: models put them in bold, and go on to explain. */
const SAYS_YES = `(steps.check.result | slugify | split: "-" | find_exp: "word", "word == 'yes' or word == 'no'") == "yes"`

export function isOverList(loop: Entry): boolean {
  return loop.at('mode').text() === 'iterate'
}

/** What `loop.…` means, given the round and the output that it is to stand for. */
export function loopFact([name, fact, detail]: string[], round: Value, last: Value): Meaning | undefined {
  if (name !== 'loop') return undefined
  if (fact === 'iteration') return declared(round, 2)
  if (fact === 'output') return declared(last, 2)
  return fact === 'last' && detail === 'output' ? declared(last, 3) : undefined
}

/** The number of the last round, from the `repeat` step with this id. */
export function lastRoundOf(repeatId: string): Value {
  return plain(`${answerOf(repeatId).start}.iteration`, 'number')
}

function overList(loop: Entry, callee: Callee, { onError }: Failing, site: Site): Piece | undefined {
  const list = convertList(loop.at('items'), site.scope)
  if (!list) return undefined
  const most = loop.at('max_iterations').number(1, 1e9)
  const own = new Map([
    ['item', plain('item', 'text')],
    ['index', plain('index', 'number')],
  ])
  const scope: Scope = (path) => {
    const [name = '', fact = ''] = path
    const value = own.get(name === 'loop' ? fact : name)
    return value ? declared(value, name === 'loop' ? 2 : 1) : (loopFact(path, ROUND, plain('""')) ?? site.scope(path))
  }
  const facts = callee.readsLoop && { loop: { item: '{{ item }}', index: '{{ index }}', iteration: output(ROUND) } }
  // mcp-cli also hands the item over as the child's `input`.
  const inputs = {
    item: '{{ item }}',
    content: '{{ item }}',
    ...facts,
    ...convertWith(loop.at('with'), { ...site, scope }),
  }
  const step = { type: 'workflow', config: { workflowId: callee.id, inputs }, onError }
  const items = output(most === undefined ? list : piped(list, [`slice: 0, ${most}`]))
  return { steps: [placed(site.id, { type: 'for_each', config: { items, concurrency: 1, step }, onError })], names: [] }
}

/** One round. With `onError`, a round that fails hands on the output of the one before, and the loop goes on. */
function roundWorkflow(
  callee: Callee,
  hasUntil: boolean,
  { onError, retries }: Failing,
  { flow, id }: Site,
): WorkflowDefinition {
  const { model, timeout } = flow.defaults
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
    id: flow.importing.ids.workflow(toId(`${flow.id}-${id}-round`)),
    description: `One round of the loop "${id}" in the workflow "${flow.id}".`,
    steps: hasUntil ? [run, check] : [run],
    result: {
      output: onError ? '{{ steps.run.result | default: inputs.before }}' : '{{ steps.run.result }}',
      iteration: '{{ inputs.iteration }}',
      done: hasUntil && `{{ ${SAYS_YES} }}`,
    },
  }
}

function inRounds(loop: Entry, callee: Callee, failing: Failing, site: Site, repeatId: string): Piece {
  const inside: Site = { ...site, scope: (path) => loopFact(path, ROUND, ROUND_BEFORE) ?? site.scope(path) }
  const [iteration, before] = [output(ROUND), output(ROUND_BEFORE)]
  const maxIterations = loop.at('max_iterations').number(1, 1e9) ?? DEFAULT_ROUNDS
  const until = convertText(loop.at('until'), inside)
  // With nothing else to go on, a round works on the output of the one before.
  const given = loop.has('with') ? convertWith(loop.at('with'), inside) : { content: before }
  const facts = callee.readsLoop && { loop: { iteration, last: { output: before } } }
  const round = roundWorkflow(callee, until !== undefined, failing, site)
  site.flow.rounds.push(round)

  const inputs = { with: { ...facts, ...given }, until, iteration, ...(failing.onError && { before }) }
  const config = {
    step: { type: 'workflow', config: { workflowId: round.id, inputs } },
    // Our `repeat` fails when it runs out of rounds, where this loop completes.
    until: `result.done or result.iteration >= ${maxIterations}`,
    maxIterations,
  }
  const value = `{{ ${answerOf(repeatId).start}.output }}`
  return {
    steps: [
      placed(repeatId, { type: 'repeat', config }),
      placed(site.id, { type: 'transform', config: { value } }, [repeatId]),
    ],
    names: [],
  }
}

export function claimRepeatId({ flow, id }: Pick<Site, 'flow' | 'id'>): string {
  return flow.claimStepId(toStepId(`${id}-rounds`))
}

export function convertLoop(loop: Entry, failing: Failing, site: Site): Piece | undefined {
  const callee = site.flow.findCallee(loop.at('workflow'))
  if (!callee) return undefined
  if (isOverList(loop)) return overList(loop, callee, failing, site)
  const mode = loop.at('mode').text() ?? 'refine'
  if (mode !== 'refine') loop.at('mode').report(`Left out: the mode ${quote(mode)}. The loop goes in rounds.`)
  return inRounds(loop, callee, failing, site, site.repeatId ?? claimRepeatId(site))
}
