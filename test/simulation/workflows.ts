// Random workflows of every type of step. Their templates are never rendered, so any will do.
import type { Resolved } from '#src/definitions/references.js'
import { link } from '#src/workflows/link.js'
import type { LinkRequest } from '#src/workflows/linker.js'
import type { Program } from '#src/workflows/program.js'
import type { WorkflowDefinition } from '#src/workflows/schema.js'
import type { Json } from '../support/api.js'
import type { Dice } from '../support/random.js'
import { requirement, says } from '../support/steps.js'
import { randomTools } from './guards.js'

const judge = requirement('llm_judge', { rubric: 'Good?', model: 'local/judge' })
const outside = [requirement('http', { service: 'shop' }), requirement('tool', { server: 'kit', tool: 'note' })]
const GATES: Record<string, Json> = {
  stop: {},
  warn: { failureAction: 'warn' },
  escalate: { failureAction: 'escalate' },
  retry: { failureAction: 'retry' },
  slow: { failureAction: 'retry', retryPolicy: { retryDelay: 40 }, onExhausted: 'escalate' },
  judged: { failureAction: 'retry', requirements: [judge, judge] },
  checked: { failureAction: 'retry', requirements: outside },
  both: { failureAction: 'escalate', requirements: [...outside, judge] },
}
const TYPES = [
  'prompt',
  'prompt',
  'prompt',
  'gate',
  'gate',
  'transform',
  'http',
  'tool',
  'approval',
  'signal',
  'wait',
  'workflow',
  'for_each',
  'repeat',
]

function randomConfig(dice: Dice, type: string, depth: number): Json {
  const expiresIn = dice.chance(0.3) ? 100 : undefined
  const inner = (): Json => randomStep(dice, depth + 1)
  const configs: Record<string, () => Json> = {
    prompt: () => ({
      prompt: '{{ previous }}',
      maxTokens: 20,
      history: dice.chance(0.2),
      conversation: dice.chance(0.3) ? 'k' : undefined,
      ...dice.pick([
        { model: 'local/a', tools: randomTools(dice, Object.keys(GATES), depth), maxToolRounds: 2 },
        { model: 'caller' },
        { model: ['local/a', 'local/b'] },
      ]),
    }),
    gate: () => ({ gateId: dice.pick(Object.keys(GATES)) }),
    transform: () => ({ value: dice.pick([1, '{{ previous }}', '{{ execution.id }}']) }),
    tool: () => ({ server: 'kit', tool: 'note' }),
    http: () => ({ service: 'shop' }),
    approval: () => ({
      expiresIn,
      onReject: dice.pick(['fail', 'continue']),
      onExpire: dice.pick(['fail', 'continue']),
    }),
    signal: () => ({ expiresIn }),
    wait: () => ({ duration: 1 }),
    workflow: () => ({ workflowId: `flow-${Math.min(depth + 1, 2)}` }),
    for_each: () => ({ items: [], step: inner(), concurrency: 1 + dice.below(3), maxFailures: dice.below(2) }),
    repeat: () => ({ until: 'result', step: inner(), maxIterations: 3, delay: dice.pick([0, 30]) }),
  }
  return configs[type]?.() ?? {}
}

function randomUndo(dice: Dice, type: string): Json | undefined {
  if (!dice.chance(type === 'http' || type === 'tool' ? 0.6 : 0.05)) return undefined
  const undoing = dice.pick(['http', 'http', 'tool', 'workflow'])
  return { type: undoing, config: undoing === 'workflow' ? { workflowId: 'tidy' } : randomConfig(dice, undoing, 2) }
}

/** A step that waits for nobody, unless its gate escalates or its model is the caller. */
function unattendedStep(dice: Dice, id: string): Json {
  const type = dice.pick(['http', 'http', 'prompt', 'transform', 'wait', 'fail'])
  const gates = dice.chance(0.2) ? [dice.pick(Object.keys(GATES))] : undefined
  return { id, type, config: randomConfig(dice, type, 2), gates }
}

function randomFinals(dice: Dice): Json[] | undefined {
  const tidying = { id: 'f1', type: 'workflow', config: { workflowId: 'tidy' } }
  return dice.chance(0.25) ? [unattendedStep(dice, 'f0'), dice.pick([unattendedStep(dice, 'f1'), tidying])] : undefined
}

/** What an undo or a `finally` step calls. It has an undo of its own. */
function tidyingWorkflow(dice: Dice): WorkflowDefinition {
  const calling = { type: 'http', config: { service: 'shop' } }
  const steps = [{ id: 's0', ...calling, undo: calling }, unattendedStep(dice, 's1')]
  return { id: 'tidy', steps, retryPolicy: { retryDelay: 0 } } as WorkflowDefinition
}

function randomStep(dice: Dice, depth: number): Json {
  const type = dice.chance(0.02) ? 'fail' : dice.pick(depth < 2 ? TYPES : TYPES.slice(0, -3))
  const config = randomConfig(dice, type, depth)
  const mayCache = type === 'prompt' && !config.tools && !config.conversation
  return {
    type,
    undo: randomUndo(dice, type),
    config,
    cache: mayCache && dice.chance(0.6) ? { ttl: 1000 } : undefined,
    when: dice.chance(0.2) ? 'true' : undefined,
    onError: dice.chance(0.3) ? 'continue' : undefined,
    gates:
      type !== 'gate' && dice.chance(0.2)
        ? Array.from({ length: 1 + dice.below(2) }, () => dice.pick(Object.keys(GATES)))
        : undefined,
  }
}

function randomWorkflow(dice: Dice, depth: number): WorkflowDefinition {
  const steps: Json[] = []
  const count = 1 + dice.below(depth === 0 ? 8 : 3)
  while (steps.length < count) {
    const earlier = steps.filter(() => dice.chance(0.4))
    const step = {
      ...randomStep(dice, depth),
      id: `s${steps.length}`,
      dependencies: earlier.map(({ id }) => id),
      join: dice.pick(['any', 'all', 'settled']),
    } as Json
    const prompts = steps.filter(({ type }) => type === 'prompt')
    if (step.type === 'gate' && prompts.length > 0 && dice.chance(0.4))
      Object.assign(step.config as Json, { repair: [dice.pick(prompts).id] })
    steps.push(step)
  }
  const budget = dice.chance(depth === 0 ? 0.4 : 0.1)
    ? {
        maxTokens: 20 + dice.below(100),
        maxCost: dice.pick([undefined, 0.1]),
        onExceeded: dice.pick(['pause', 'pause', 'fail']),
      }
    : undefined
  return {
    id: `flow-${depth}`,
    steps,
    finally: randomFinals(dice),
    budget,
    result: dice.pick([undefined, 'done']),
    retryPolicy: { retryDelay: dice.pick([0, 10]) },
  } as WorkflowDefinition
}

/** Tries until it has one that would not be refused. */
/** `adapt` may make the workflow a part of something else. */
export function randomProgram(dice: Dice, adapt = (request: LinkRequest): LinkRequest => request): Program {
  const price = { input: 1000, output: 2000 }
  const models = {
    providers: ['local'],
    defaultModel: 'caller',
    prices: { 'local/a': price, 'local/b': price, 'local/judge': price },
  }
  for (;;) {
    const resolved: Resolved = {}
    for (const [id, gate] of Object.entries(GATES))
      resolved[`gate:${id}`] = { id, revision: 1, definition: { id, requirements: [says('x')], ...gate } }
    const [root, ...children] = [0, 1, 2].map((depth) => ({
      id: `flow-${depth}`,
      revision: 1,
      definition: randomWorkflow(dice, depth),
    }))
    resolved['workflow:tidy'] = { id: 'tidy', revision: 1, definition: tidyingWorkflow(dice) }
    for (const each of children) resolved[`workflow:${each.id}`] = each
    const request = {
      root: root ?? children[0],
      resolved,
      models,
      services: ['shop'],
      mcpServers: ['kit'],
      model: 'caller',
      isGated: true,
    } as LinkRequest
    const { program, problems } = link(adapt(request))
    if (problems.length === 0) return program
  }
}
