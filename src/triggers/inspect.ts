// Checks a workflow's `triggers` before it is stored.
import type { Problem } from '../kernel/errors.js'
import type { Job } from '../kernel/job.js'
import { weighsAtMost } from '../kernel/json.js'
import { messageOf, plural, quote, quoteAll, suggest } from '../kernel/wording.js'
import { inspect } from '../text/liquid/inspect.js'
import { fieldsOf } from '../text/schema-fields.js'
import { NAMES_OF_INPUTS } from '../workflows/program.js'
import type { WorkflowDefinition } from '../workflows/schema.js'
import type { Trigger } from './schema.js'
import { timeAfter } from './times.js'

type TriggeredWorkflow = Pick<WorkflowDefinition, 'triggers' | 'concurrency' | 'inputSchema'>

const KINDS = {
  cron: { ownKeys: ['timezone', 'catchUp', 'overlap'], variables: ['time', 'lastCompletedTime'] },
  hook: { ownKeys: ['when'], variables: ['body', 'headers'] },
} as const

function isZone(timeZone: string): boolean {
  try {
    return Boolean(new Intl.DateTimeFormat('en', { timeZone }))
  } catch {
    return false
  }
}

function whyNeverDue(cron: string, timezone: string): string | undefined {
  const fields = cron.match(/\S+/g)?.length ?? 0
  if (fields !== 5 && fields !== 6)
    return `has ${plural(fields, 'field')}. Write five (minute, hour, day, month, weekday), or six with the seconds first.`
  // Croner takes a text with a colon for a single date.
  if (cron.includes(':')) return 'cannot be read: no field may hold ":".'
  try {
    return timeAfter({ cron, timezone }, Date.now()) === null ? 'never fires: there is no such day.' : undefined
  } catch (error) {
    return `cannot be read: ${messageOf(error).replace(/^CronPattern: |\.$/g, '')}.`
  }
}

function* inspectSchedule({ cron = '', timezone = 'UTC' }: Trigger, path: string): Generator<Problem> {
  const isKnown = isZone(timezone)
  if (!isKnown) {
    const advice = suggest(timezone, Intl.supportedValuesOf('timeZone')) || ' Use a name such as "Europe/Berlin".'
    yield { path: `${path}/timezone`, message: `There is no time zone ${quote(timezone)}.${advice}` }
  }
  const reason = whyNeverDue(cron, isKnown ? timezone : 'UTC')
  if (reason) yield { path: `${path}/cron`, message: `The cron ${quote(cron)} ${reason}` }
}

function* inspectTemplates({ when, inputs, labels }: Trigger, variables: string[], path: string): Generator<Problem> {
  for (const { problems, uses } of [
    inspect('condition', when, `${path}/when`),
    inspect('template', { inputs, labels }, path),
  ]) {
    yield* problems
    for (const { read, isLocal, path: at } of uses) {
      const [name] = read
      if (isLocal || name === undefined || variables.includes(name)) continue
      const message = `This trigger has no ${quote(name)} to read. It sees ${quoteAll(variables)}.`
      yield { path: at, message, caveat: 'warning' }
    }
  }
}

function* inspectTrigger(trigger: Trigger, path: string): Generator<Problem> {
  if ((trigger.cron === undefined) === (trigger.hook === undefined)) {
    yield { path, message: 'A trigger needs exactly one of `cron` and `hook`.' }
    return
  }
  const [kind, other] = trigger.cron === undefined ? (['hook', 'cron'] as const) : (['cron', 'hook'] as const)
  for (const key of KINDS[other].ownKeys)
    if (trigger[key] !== undefined)
      yield { path: `${path}/${key}`, message: `\`${key}\` goes with \`${other}\`, and this trigger has \`${kind}\`.` }
  if (kind === 'cron') yield* inspectSchedule(trigger, path)
  yield* inspectTemplates(trigger, [...KINDS[kind].variables], path)
}

/** The inputs that `concurrency.key` reads, and for which neither it nor the `inputSchema` has a default. */
function inputsOfQueueKey({ concurrency, inputSchema }: TriggeredWorkflow): string[] {
  const key = concurrency?.key
  if (key === undefined || /\|\s*default\b/.test(key)) return []
  const names = new Set<string>()
  for (const { read, isLocal } of inspect('template', key, '').uses) {
    const name = read[NAMES_OF_INPUTS.includes(read[0] ?? '') ? 1 : 0]
    if (!isLocal && name !== undefined) names.add(name)
  }
  for (const field of fieldsOf(inputSchema)) if (field.default !== undefined) names.delete(field.name)
  return [...names]
}

function* inspectTriggers(workflow: TriggeredWorkflow): Generator<Problem> {
  const { triggers = [] } = workflow
  const keyInputs = inputsOfQueueKey(workflow)
  const ids = new Set<string>()
  for (const [index, trigger] of triggers.entries()) {
    const path = `/triggers/${index}`
    if (ids.has(trigger.id)) yield { path: `${path}/id`, message: `Another trigger has the id ${quote(trigger.id)}.` }
    ids.add(trigger.id)
    yield* inspectTrigger(trigger, path)
    const missing = keyInputs.find((name) => !Object.hasOwn(trigger.inputs ?? {}, name))
    if (missing === undefined) continue
    const message = `The workflow's \`concurrency.key\` reads the input ${quote(missing)}, and this trigger does not give it.`
    yield { path: trigger.inputs ? `${path}/inputs` : path, message, caveat: 'warning' }
  }
}

export const inspectTriggersJob: Job<TriggeredWorkflow, Problem[]> = {
  module: import.meta.url,
  name: 'Checking the triggers',
  timeLimit: 'checkMs',
  // Finding that a cron never fires takes up to 20 ms.
  isSmall: ({ triggers = [], concurrency }) =>
    triggers.length <= 5 && weighsAtMost([triggers, concurrency?.key ?? ''], 8192),
  run: (workflow) => [...inspectTriggers(workflow)],
}
