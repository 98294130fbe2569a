// One step of mcp-cli. Its two formats differ in how steps are ordered, and share what a step can do.
import { isObject } from '../../kernel/json.js'
import { quote } from '../../kernel/wording.js'
import type { Config, InnerStep, Step } from '../../workflows/step-schemas.js'
import type { Entry } from '../entry.js'
import { toStepId, VARIABLE_NAME } from '../names.js'
import { answerOf, output, plain } from '../nunjucks/liquid.js'
import { localName } from '../nunjucks/locals.js'
import type { Scope } from '../nunjucks/translate.js'
import {
  type ConvertedStep,
  convertText,
  convertWith,
  declared,
  describeStep,
  nameOf,
  type StepContext,
  withId,
} from './context.js'
import { convertCondition, convertList, convertSoleIf, convertTransform, rendersTrue } from './expressions.js'
import { convertLoop } from './loops.js'
import { type FailurePolicy, readFailurePolicy, readProvider, readSettings } from './settings.js'

const ACTIONS = ['parallel', 'consensus', 'loop', 'workflow', 'transform', 'template', 'run', 'prompt']
const LACKING = ['rag', 'embeddings', 'use', 'steps']

export function isStep(step: unknown): boolean {
  return isObject(step) && [...ACTIONS, ...LACKING].some((key) => key in step)
}

/** A step's `loop`, or an entry of `loops`, which is one itself. */
export function loopOf(step: Entry): Entry | undefined {
  return step.has('loop') ? step.at('loop') : step.has('workflow') ? step : undefined
}

/** Why a step cannot be imported, as far as that is known before converting it. */
export function whyLeftOut(step: Entry): string | undefined {
  const items = loopOf(step)?.at('items').value
  if (typeof items === 'string' && /^\s*file:\/\//.test(items))
    return 'It reads its items from "file://", and a workflow reads no files.'
  if (ACTIONS.some((key) => step.has(key)) && !step.has('rag') && !step.has('embeddings')) return undefined
  const lacking = LACKING.find((key) => step.has(key))
  return lacking ? `Stepgate has no counterpart for ${quote(lacking)}.` : 'It has nothing to run.'
}

export function namesOf(step: Entry): string[] {
  return [nameOf(step), step.at('output').text()].flatMap((name) => name ?? [])
}

function promptConfig(step: Entry, wording: Entry, context: StepContext): Config<'prompt'> | undefined {
  const prompt = convertText(wording, context)
  const system = convertText(step.at('system_prompt'), context)
  return prompt === undefined
    ? undefined
    : { system, prompt, ...readSettings(step, context.file.provider, context.file.defaults) }
}

function convertCall(step: Entry, context: StepContext): Config<'workflow'> | undefined {
  const template = step.at('template')
  const callee = context.file.findCallee(isObject(template.value) ? template.at('name') : template)
  // Given no input of its own, a template that is called by its bare name gets the caller's.
  const content = convertText(step.at('template_input'), context) ?? output(context.scope(['stdin']).value)
  const inputs = isObject(template.value) ? convertWith(template.at('with'), context) : { content }
  return callee && { workflowId: callee.id, inputs }
}

function convertAction(step: Entry, policy: FailurePolicy, context: StepContext): InnerStep | undefined {
  if (step.has('transform')) {
    const value = convertTransform(step.at('transform'), context.scope)
    return value && { type: 'transform', config: { value: output(value) }, ...policy }
  }
  if (step.has('template')) {
    const config = convertCall(step, context)
    return config && { type: 'workflow', config, ...policy }
  }
  const config = promptConfig(step, step.at(step.has('run') ? 'run' : 'prompt'), context)
  return config && { type: 'prompt', config, ...policy }
}

function convertForEach(step: Entry, policy: FailurePolicy, context: StepContext): InnerStep | undefined {
  const items = convertList(step.at('for_each'), context.scope)
  const itemName = step.at('item_name').text() ?? 'item'
  const as = VARIABLE_NAME.test(itemName) && itemName !== 'index' ? localName(itemName) : 'item'
  const scope: Scope = (path) => {
    if (path[0] === itemName) return declared(plain(as, 'text'))
    return path[0] === 'index' ? declared(plain('index', 'number')) : context.scope(path)
  }
  const inner = items && convertAction(step, policy, { ...context, scope })
  return (
    inner && {
      type: 'for_each',
      config: { items: output(items), as, concurrency: 1, step: inner },
      onError: policy.onError,
    }
  )
}

/** The members side by side, then a step that lists their answers or joins them. */
function withCombiningStep(
  members: ConvertedStep[],
  isMerged: boolean,
  { id }: StepContext,
): ConvertedStep | undefined {
  const ends = members.flatMap(({ steps }) => steps.at(-1)?.id ?? [])
  const answers = ends.map((end) => output(answerOf(end)))
  const gathering = withId(
    id,
    { type: 'transform', config: { value: isMerged ? answers.join('\n\n') : answers } },
    ends,
  )
  return ends.length > 0
    ? { steps: [...members.flatMap(({ steps }) => steps), gathering], names: members.flatMap(({ names }) => names) }
    : undefined
}

function convertParallel(step: Entry, policy: FailurePolicy, context: StepContext): ConvertedStep | undefined {
  const group = step.at('parallel')
  const aggregate = (group.has('aggregate') ? group : step).at('aggregate')
  const combining = isObject(aggregate.value) ? aggregate.at('combine') : aggregate
  const combine = combining.text() ?? 'array'
  if (combine !== 'array' && combine !== 'merge')
    combining.leaveOut(`combining by ${quote(combine)}`, 'The answers are listed.')

  const members = (Array.isArray(group.value) ? group : group.at('steps')).list().flatMap((member, index) => {
    const id = context.file.claimStepId(toStepId(nameOf(member) ?? `${context.id}-${index + 1}`))
    return convertStep(member, { ...context, id }, policy) ?? []
  })
  const converted = withCombiningStep(members, combine === 'merge', context)
  for (const name of [group.at('name').text(), aggregate.at('output').text()])
    if (name !== undefined) converted?.names.push([name, context.id])
  return converted
}

function convertConsensus(step: Entry, policy: FailurePolicy, context: StepContext): ConvertedStep | undefined {
  const { file } = context
  const consensus = step.at('consensus')
  if (consensus.has('require'))
    consensus.at('require').leaveOut('the vote ("require")', 'The answers are listed, and none decides.')
  const shared = promptConfig(step, consensus.at('prompt'), context)
  if (!shared) return undefined
  const provider = readProvider(step, file.provider)
  const common = { ...shared, ...readSettings(consensus, provider, file.defaults) }
  const members = consensus
    .at('executions')
    .list()
    .map((execution, index): ConvertedStep => {
      const config = { ...common, ...readSettings(execution, provider, file.defaults) }
      return {
        steps: [
          withId(file.claimStepId(toStepId(`${context.id}-${index + 1}`)), { type: 'prompt', config, ...policy }),
        ],
        names: [],
      }
    })
  return withCombiningStep(members, false, context)
}

function convertBody(step: Entry, policy: FailurePolicy, context: StepContext): ConvertedStep | undefined {
  const loop = loopOf(step)
  const callsWorkflow = loop !== undefined || step.has('template')
  if (callsWorkflow && [step, loop].some((entry) => entry && readFailurePolicy(entry).retries))
    step.report('"max_retries" does not rerun a workflow that is called. Its own steps are retried instead.')
  if (loop) return convertLoop(loop, loop === step ? policy : readFailurePolicy(loop, policy), context)
  if (step.has('consensus')) return convertConsensus(step, policy, context)
  if (typeof step.at('parallel').value === 'object' && step.has('parallel'))
    return convertParallel(step, policy, context)
  const action = step.has('for_each') ? convertForEach(step, policy, context) : convertAction(step, policy, context)
  return action && { steps: [withId(context.id, action)], names: [] }
}

/** An `if` that is more than one `{{ … }}` takes a step of its own to render it. */
function convertIf(entry: Entry, context: StepContext): { when?: string; rendering?: Step } {
  const text = entry.text()?.trim()
  if (text === undefined) return {}
  if (/^\{\{(?:(?!\}\})[^])*\}\}$/.test(text)) return { when: convertSoleIf(entry, context.scope) }
  const around = text.replace(/\{\{[^{}]*\}\}/g, '').trim()
  if (!text.includes('{%') && !['', 'true', 'false', '0'].includes(around))
    entry.report(`This "if" always holds, as it does in mcp-cli: ${quote(text)} never renders empty, "false" or "0".`)
  if (!/\{[{%]/.test(text)) return { when: ['', 'false', '0'].includes(text) ? 'false' : undefined }
  const id = context.file.claimStepId(toStepId(`${context.id}-if`))
  return {
    when: rendersTrue(answerOf(id)),
    rendering: withId(id, { type: 'transform', config: { value: convertText(entry, context) } }),
  }
}

function both(...conditions: (string | undefined)[]): string | undefined {
  const given = conditions.flatMap((condition) => condition ?? [])
  return given.length > 1 ? given.map((condition) => `(${condition})`).join(' and ') : given[0]
}

/** Undefined, after a report, for a step that is left out. */
export function convertStep(step: Entry, context: StepContext, inherited: FailurePolicy): ConvertedStep | undefined {
  const reason = whyLeftOut(step)
  const body = reason === undefined ? convertBody(step, readFailurePolicy(step, inherited), context) : undefined
  if (!body)
    return step.leaveOut(
      describeStep(step),
      `${reason ?? 'It is incomplete.'} What reads its answer reads an input instead.`,
    )

  const { when, rendering } = convertIf(step.at('if'), context)
  const condition = both(convertCondition(step.at('condition'), context.scope), when)
  const name = nameOf(step)
  const fields = { name: name === context.id ? undefined : name, description: step.at('description').text() }
  const steps = body.steps.map(({ id, ...each }): Step => ({
    id,
    ...(id === context.id && fields),
    ...each,
    when: both(condition, each.when),
    dependencies: each.dependencies ?? (rendering && [rendering.id]),
  }))
  return {
    steps: rendering ? [rendering, ...steps] : steps,
    names: [...body.names, ...namesOf(step).map((each): [string, string] => [each, context.id])],
  }
}

/** The steps join as `settled`, since in mcp-cli a skipped step does not skip those after it. */
export function withDependencies(dependencies: string[], { steps }: ConvertedStep): Step[] {
  return steps.map((step) => {
    const own = step.dependencies ?? dependencies
    return { ...step, dependencies: own, join: own.length > 0 ? 'settled' : undefined }
  })
}
