// One step of mcp-cli. Its two formats differ in how steps are ordered, and share what a step can do.
import { isObject } from '../../kernel/json.js'
import { quote } from '../../kernel/wording.js'
import type { Config, InnerStep, Step } from '../../workflows/step-schemas.js'
import type { Entry } from '../entry.js'
import { toStepId, VARIABLE_NAME } from '../names.js'
import { answerOf, output, plain } from '../nunjucks/liquid.js'
import { localName } from '../nunjucks/locals.js'
import type { Scope } from '../nunjucks/translate.js'
import { convertCondition, convertList, convertSoleIf, convertTransform, rendersTrue } from './expressions.js'
import { convertText, convertWith, declared, describeStep, nameOf, type Piece, placed, type Site } from './flow.js'
import { convertLoop } from './loops.js'
import { type Failing, readFailing, readProvider, readSettings } from './settings.js'

const ACTIONS = ['parallel', 'consensus', 'loop', 'workflow', 'transform', 'template', 'run', 'prompt']
const LACKING = ['rag', 'embeddings', 'use', 'steps']

export function isStep(step: unknown): boolean {
  return isObject(step) && [...ACTIONS, ...LACKING].some((key) => key in step)
}

/** A step's `loop`, or an entry of `loops`, which is one itself. */
export function loopOf(step: Entry): Entry | undefined {
  return step.has('loop') ? step.at('loop') : step.has('workflow') ? step : undefined
}

/** What can be told without converting it. */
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

function promptConfig(step: Entry, wording: Entry, site: Site): Config<'prompt'> | undefined {
  const prompt = convertText(wording, site)
  const system = convertText(step.at('system_prompt'), site)
  return prompt === undefined
    ? undefined
    : { system, prompt, ...readSettings(step, site.flow.provider, site.flow.defaults) }
}

function convertCall(step: Entry, site: Site): Config<'workflow'> | undefined {
  const template = step.at('template')
  const callee = site.flow.findCallee(isObject(template.value) ? template.at('name') : template)
  // Given no input of its own, a template that is called by its bare name gets the caller's.
  const content = convertText(step.at('template_input'), site) ?? output(site.scope(['stdin']).value)
  const inputs = isObject(template.value) ? convertWith(template.at('with'), site) : { content }
  return callee && { workflowId: callee.id, inputs }
}

function convertAction(step: Entry, failing: Failing, site: Site): InnerStep | undefined {
  if (step.has('transform')) {
    const value = convertTransform(step.at('transform'), site.scope)
    return value && { type: 'transform', config: { value: output(value) }, ...failing }
  }
  if (step.has('template')) {
    const config = convertCall(step, site)
    return config && { type: 'workflow', config, ...failing }
  }
  const config = promptConfig(step, step.at(step.has('run') ? 'run' : 'prompt'), site)
  return config && { type: 'prompt', config, ...failing }
}

function convertForEach(step: Entry, failing: Failing, site: Site): InnerStep | undefined {
  const items = convertList(step.at('for_each'), site.scope)
  const itemName = step.at('item_name').text() ?? 'item'
  const as = VARIABLE_NAME.test(itemName) && itemName !== 'index' ? localName(itemName) : 'item'
  const scope: Scope = (path) => {
    if (path[0] === itemName) return declared(plain(as, 'text'))
    return path[0] === 'index' ? declared(plain('index', 'number')) : site.scope(path)
  }
  const inner = items && convertAction(step, failing, { ...site, scope })
  return (
    inner && {
      type: 'for_each',
      config: { items: output(items), as, concurrency: 1, step: inner },
      onError: failing.onError,
    }
  )
}

/** The members side by side, then a step that lists their answers or joins them. */
function gathered(members: Piece[], isMerged: boolean, { id }: Site): Piece | undefined {
  const ends = members.flatMap(({ steps }) => steps.at(-1)?.id ?? [])
  const answers = ends.map((end) => output(answerOf(end)))
  const gathering = placed(
    id,
    { type: 'transform', config: { value: isMerged ? answers.join('\n\n') : answers } },
    ends,
  )
  return ends.length > 0
    ? { steps: [...members.flatMap(({ steps }) => steps), gathering], names: members.flatMap(({ names }) => names) }
    : undefined
}

function convertParallel(step: Entry, failing: Failing, site: Site): Piece | undefined {
  const group = step.at('parallel')
  const aggregate = (group.has('aggregate') ? group : step).at('aggregate')
  const combining = isObject(aggregate.value) ? aggregate.at('combine') : aggregate
  const combine = combining.text() ?? 'array'
  if (combine !== 'array' && combine !== 'merge')
    combining.leaveOut(`combining by ${quote(combine)}`, 'The answers are listed.')

  const members = (Array.isArray(group.value) ? group : group.at('steps')).list().flatMap((member, index) => {
    const id = site.flow.claimStepId(toStepId(nameOf(member) ?? `${site.id}-${index + 1}`))
    return convertStep(member, { ...site, id }, failing) ?? []
  })
  const piece = gathered(members, combine === 'merge', site)
  for (const name of [group.at('name').text(), aggregate.at('output').text()])
    if (name !== undefined) piece?.names.push([name, site.id])
  return piece
}

function convertConsensus(step: Entry, failing: Failing, site: Site): Piece | undefined {
  const { flow } = site
  const consensus = step.at('consensus')
  if (consensus.has('require'))
    consensus.at('require').leaveOut('the vote ("require")', 'The answers are listed, and none decides.')
  const shared = promptConfig(step, consensus.at('prompt'), site)
  if (!shared) return undefined
  const provider = readProvider(step, flow.provider)
  const common = { ...shared, ...readSettings(consensus, provider, flow.defaults) }
  const members = consensus
    .at('executions')
    .list()
    .map((execution, index): Piece => {
      const config = { ...common, ...readSettings(execution, provider, flow.defaults) }
      return {
        steps: [placed(flow.claimStepId(toStepId(`${site.id}-${index + 1}`)), { type: 'prompt', config, ...failing })],
        names: [],
      }
    })
  return gathered(members, false, site)
}

function convertBody(step: Entry, failing: Failing, site: Site): Piece | undefined {
  const loop = loopOf(step)
  const callsWorkflow = loop !== undefined || step.has('template')
  if (callsWorkflow && [step, loop].some((entry) => entry && readFailing(entry).retries))
    step.report('"max_retries" does not rerun a workflow that is called. Its own steps are retried instead.')
  if (loop) return convertLoop(loop, loop === step ? failing : readFailing(loop, failing), site)
  if (step.has('consensus')) return convertConsensus(step, failing, site)
  if (typeof step.at('parallel').value === 'object' && step.has('parallel')) return convertParallel(step, failing, site)
  const action = step.has('for_each') ? convertForEach(step, failing, site) : convertAction(step, failing, site)
  return action && { steps: [placed(site.id, action)], names: [] }
}

/** An `if` that is more than one `{{ … }}` takes a step of its own to render it. */
function convertIf(entry: Entry, site: Site): { when?: string; rendering?: Step } {
  const text = entry.text()?.trim()
  if (text === undefined) return {}
  if (/^\{\{(?:(?!\}\})[^])*\}\}$/.test(text)) return { when: convertSoleIf(entry, site.scope) }
  const around = text.replace(/\{\{[^{}]*\}\}/g, '').trim()
  if (!text.includes('{%') && !['', 'true', 'false', '0'].includes(around))
    entry.report(`This "if" always holds, as it does in mcp-cli: ${quote(text)} never renders empty, "false" or "0".`)
  if (!/\{[{%]/.test(text)) return { when: ['', 'false', '0'].includes(text) ? 'false' : undefined }
  const id = site.flow.claimStepId(toStepId(`${site.id}-if`))
  return {
    when: rendersTrue(answerOf(id)),
    rendering: placed(id, { type: 'transform', config: { value: convertText(entry, site) } }),
  }
}

function both(...conditions: (string | undefined)[]): string | undefined {
  const given = conditions.flatMap((condition) => condition ?? [])
  return given.length > 1 ? given.map((condition) => `(${condition})`).join(' and ') : given[0]
}

/** Undefined, after a report, for a step that is left out. */
export function convertStep(step: Entry, site: Site, inherited: Failing): Piece | undefined {
  const reason = whyLeftOut(step)
  const body = reason === undefined ? convertBody(step, readFailing(step, inherited), site) : undefined
  if (!body)
    return step.leaveOut(
      describeStep(step),
      `${reason ?? 'It is incomplete.'} What reads its answer reads an input instead.`,
    )

  const { when, rendering } = convertIf(step.at('if'), site)
  const condition = both(convertCondition(step.at('condition'), site.scope), when)
  const name = nameOf(step)
  const labels = { name: name === site.id ? undefined : name, description: step.at('description').text() }
  const steps = body.steps.map(({ id, ...each }): Step => ({
    id,
    ...(id === site.id && labels),
    ...each,
    when: both(condition, each.when),
    dependencies: each.dependencies ?? (rendering && [rendering.id]),
  }))
  return {
    steps: rendering ? [rendering, ...steps] : steps,
    names: [...body.names, ...namesOf(step).map((each): [string, string] => [each, site.id])],
  }
}

/** In mcp-cli a skipped step skips no other. */
export function after(dependencies: string[], { steps }: Piece): Step[] {
  return steps.map((step) => {
    const own = step.dependencies ?? dependencies
    return { ...step, dependencies: own, join: own.length > 0 ? 'settled' : undefined }
  })
}
