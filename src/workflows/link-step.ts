import { VERDICT_SCHEMA } from '../gates/judge.js'
import { linkGate } from '../gates/link.js'
import { type GateDefinition, type GateUse, toGateUse } from '../gates/schema.js'
import { describeProblem, under } from '../kernel/errors.js'
import { ALWAYS_RETRIED, RETRIED_BY_DEFAULT } from '../kernel/faults.js'
import { canonicalJson } from '../kernel/json.js'
import { quote, suggest } from '../kernel/wording.js'
import type { ResponseSchema } from '../templates/schema.js'
import { inspectSchema } from '../text/json-schema.js'
import { at } from './graph.js'
import { type LinkedPrompt, linkPrompt } from './link-prompt.js'
import type { Linker } from './linker.js'
import type { GateCheck, Node, Particulars, Retry } from './program.js'
import { BUILT_IN_VARIABLES, ReadCollector } from './reads.js'
import type { WorkflowDefinition } from './schema.js'
import { type Config, type InnerStep, ownTimeoutOf } from './step-schemas.js'

const DEFAULT_TIMEOUT_MS = 120_000
const RETRIED_TYPES = ['prompt', 'gate', 'tool', 'http']

interface Site {
  linker: Linker
  position: number
  /** A JSON pointer to the step. */
  path: string
  /** The variables of the loops around it. It is in none when there are none. */
  loopNames: string[]
}

function retryOf({ retryPolicy = {} }: WorkflowDefinition, retries: number | undefined): Retry {
  const {
    maxRetries = 2,
    retryDelay = 1000,
    backoffStrategy = 'exponential',
    retryableErrors = RETRIED_BY_DEFAULT,
  } = retryPolicy
  return {
    maxRetries: retries ?? maxRetries,
    retryDelay,
    backoffStrategy,
    kinds: [...ALWAYS_RETRIED, ...retryableErrors],
  }
}

export function refuseBuiltInName(linker: Linker, name: string | undefined, path: string): void {
  if (name !== undefined && BUILT_IN_VARIABLES.includes(name))
    linker.refuse(path, `${quote(name)} is a built-in variable. Choose another name.`)
}

function linkGateUse(
  linker: Linker,
  { gateId, ...templates }: GateUse & Pick<GateCheck, 'passThreshold'>,
  path: string,
): GateCheck[] {
  const { resolved, models, isGated } = linker.linkage
  const found = linker.find<GateDefinition>('gate', gateId, path)
  if (!found || !isGated) return []
  const { gate, missing } = linkGate(found, resolved, models)
  for (const problem of missing)
    linker.report('missing', { path, message: `In the gate ${quote(gate.id)} at ${describeProblem(problem)}` })
  return [{ gate, ...templates }]
}

function linkHttp({ linker, path }: Site, { timeout: _timeout, ...config }: Config<'http'>): Particulars {
  const { service, method = 'GET', body } = config
  const { services } = linker.linkage
  if (!services.includes(service)) {
    const message = `The service ${quote(service)} is not configured.${suggest(service, services)}`
    linker.report('missing', { path: `${path}/config/service`, message })
  }
  if (body !== undefined && ['GET', 'HEAD'].includes(method))
    linker.refuse(`${path}/config/body`, `A ${method} request has no body. Set \`method\`.`)
  return { type: 'http', ...config }
}

function linkChild({ linker, path }: Site, { workflowId, inputs }: Config<'workflow'>): Particulars {
  const { workflows } = linker.linkage
  const found = linker.find<WorkflowDefinition>('workflow', workflowId, `${path}/config/workflowId`)
  const known = workflows.findIndex(({ id, revision }) => id === found?.id && revision === found.revision)
  return { type: 'workflow', inputs, child: found && known === -1 ? workflows.push(found) - 1 : known }
}

function linkBody(site: Site, step: object, names: string[], reads: ReadCollector): number {
  const body = linkStep(
    { ...site, path: `${site.path}/config/step`, loopNames: [...site.loopNames, 'index', ...names] },
    step as InnerStep,
  )
  // A loop's result rests on what its step reads, and a fork must know when that has changed.
  reads.include(at(site.linker.linkage.nodes, body).reads)
  return body
}

/** What each type of step adds to a node, but for a prompt step, which has a file of its own. */
function linkParticulars(site: Site, step: Exclude<InnerStep, { type: 'prompt' }>, reads: ReadCollector): Particulars {
  const { linker } = site
  const path = `${site.path}/config`
  switch (step.type) {
    case 'gate': {
      const { content, metadata, passThreshold, repair } = step.config
      if (step.gates)
        linker.refuse(`${site.path}/gates`, 'A gate step has no result worth judging. Add a second gate step.')
      if (repair && site.loopNames.length > 0)
        linker.refuse(
          `${path}/repair`,
          "Inside a loop a gate step cannot repair. Put `gates` on the loop's prompt step.",
        )
      reads.note({ metadata, passThreshold }, path)
      const uses = reads.note(content === undefined ? '{{ previous }}' : content, `${path}/content`)
      const [sources, readsPrevious] = [reads.sourcesOf(uses), uses.some(({ read }) => read[0] === 'previous')]
      const isOneSource = site.loopNames.length === 0 && sources.length + Number(readsPrevious) === 1
      // repair.ts completes this, once it knows all the steps.
      return {
        type: 'gate',
        reach: {
          repairs: [],
          isNamed: false,
          corrects: isOneSource ? sources : [],
          readsPrevious: isOneSource && readsPrevious,
        },
      }
    }
    case 'tool': {
      const { timeout: _timeout, ...config } = step.config
      reads.note(config.arguments, `${path}/arguments`)
      linker.needServer(config.server, `${path}/server`)
      return { type: 'tool', ...config }
    }
    case 'approval':
      reads.note(step.config?.message, `${path}/message`)
      if (step.config?.schema) linker.report('fault', ...under(`${path}/schema`, inspectSchema(step.config.schema)))
      return { type: 'approval', ...step.config }
    case 'for_each': {
      const { items, step: body, as = 'item', concurrency = 8, maxFailures = 0 } = step.config
      reads.note(items, `${path}/items`)
      refuseBuiltInName(linker, as, `${path}/as`)
      if (as === 'index') linker.refuse(`${path}/as`, '"index" is the number of the item. Choose another name.')
      return { type: 'for_each', items, as, concurrency, maxFailures, body: linkBody(site, body, [as], reads) }
    }
    case 'repeat': {
      const { until, step: body, maxIterations = 10, delay = 0 } = step.config
      reads.shadow(['result', 'index', 'last'])
      reads.note(until, `${path}/until`, 'condition')
      return { type: 'repeat', until, maxIterations, delay, body: linkBody(site, body, ['last'], reads) }
    }
    default:
      // Every string of these types' settings is a template, or cannot be mistaken for one.
      reads.note(step.config, path)
      if (step.type === 'http') return linkHttp(site, step.config)
      return step.type === 'workflow'
        ? linkChild(site, step.config)
        : ({ type: step.type, ...step.config } as Particulars)
  }
}

function linkGates({ linker, path }: Site, step: InnerStep, promptGates: GateUse[], reads: ReadCollector): GateCheck[] {
  if (step.type === 'gate') {
    const { gateId, content, metadata, passThreshold } = step.config
    return linkGateUse(linker, { gateId, content, metadata, passThreshold }, `${path}/config/gateId`)
  }
  reads.shadow(['result'])
  const own = (step.gates ?? []).map(toGateUse)
  const written = new Set(own.map(canonicalJson))
  const borrowed = promptGates.filter((use) => !written.has(canonicalJson(use)))
  reads.note(own, `${path}/gates`)
  reads.noteBorrowed(borrowed, `${path}/config`)
  return [
    ...borrowed.flatMap((use) => linkGateUse(linker, use, `${path}/config`)),
    ...own.flatMap((use, index) => linkGateUse(linker, use, `${path}/gates/${index}`)),
  ]
}

function bareNode({ linker, position }: Pick<Site, 'linker' | 'position'>): Omit<Node, 'type'> {
  const common = { flow: linker.index, position, continues: false, timeoutMs: DEFAULT_TIMEOUT_MS }
  return { ...common, retry: retryOf(linker.definition, 0), gates: [], judges: [], reads: { names: [], steps: [] } }
}

/** Adds the step's node, and gives its number. */
export function linkStep(site: Site, step: InnerStep): number {
  const { linker, position, path, loopNames } = site
  const reads = new ReadCollector(linker, position, loopNames)
  const linked: LinkedPrompt =
    step.type === 'prompt'
      ? linkPrompt(linker, step.config ?? {}, `${path}/config`, reads)
      : { particulars: linkParticulars(site, step, reads), timeoutMs: ownTimeoutOf(step), gates: [] }
  const { particulars, timeoutMs = DEFAULT_TIMEOUT_MS } = linked

  const whenNames = reads.note(step.when, `${path}/when`, 'condition').map(({ read }) => read[0])
  const ownInputs = Object.keys((particulars.type === 'prompt' && particulars.inputs) || {}).filter((name) =>
    whenNames.includes(name),
  )
  const gates = linkGates(site, step, linked.gates, reads)
  const retry = retryOf(linker.definition, step.retries)
  // A judge that gives no verdict is always worth asking again, whatever the step's own type and policy.
  const judging = {
    ...bareNode(site),
    timeoutMs,
    retry: { ...retry, kinds: [...retry.kinds, 'validation_error' as const] },
  }
  const judges = gates
    .flatMap(({ gate }) => gate.judges)
    .map((model) => linker.add({ ...judging, type: 'judge', models: [model], jsonSchema: VERDICT_SCHEMA }))

  const toolCall =
    particulars.type === 'prompt' && particulars.tools.length > 0
      ? linker.add({ ...bareNode(site), type: 'tool_call', timeoutMs })
      : undefined

  return linker.add({
    ...bareNode(site),
    ...particulars,
    when: step.when === undefined ? undefined : { condition: step.when, ownInputs },
    continues: step.onError === 'continue',
    retry: RETRIED_TYPES.includes(step.type) ? retry : { ...retry, maxRetries: 0 },
    timeoutMs,
    gates,
    judges,
    toolCall,
    reads: reads.reads,
  })
}

export function linkResult(linker: Linker, position: number): number {
  const { result: template, responseSchema: reference } = linker.definition
  const reads = new ReadCollector(linker, position, [])
  reads.note(template, '/result')
  const responseSchema = linker.find<ResponseSchema>('schema', reference, '/responseSchema')
  return linker.add({ ...bareNode({ linker, position }), type: 'result', template, responseSchema, reads: reads.reads })
}
