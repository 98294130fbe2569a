// Asks the person at the terminal for a task's answer.
import { isCancel, log, multiline, select, text } from '@clack/prompts'
import type { Input, Output } from '../client/index.js'
import { type JsonObject, toReadable } from '../kernel/json.js'
import { propertiesOf, typedAs } from './inputs.js'
import { Interrupted } from './outcome.js'
import { harmless, paint } from './terminal.js'

type Task = Output<'getTask'>
type Answer = Omit<Input<'completeTask'>, 'taskId' | 'wait'>

const ON_STDERR = { output: process.stderr }

async function reply<Value>(asked: Promise<Value>): Promise<Exclude<Value, symbol>> {
  const value = await asked
  if (isCancel(value)) throw new Interrupted()
  return value as Exclude<Value, symbol>
}

function choose(message: string, choices: Record<string, string>): Promise<string> {
  const options = Object.entries(choices).map(([value, label]) => ({ value, label }))
  return reply(select({ message, options, ...ON_STDERR }))
}

function show(heading: string, body: string): void {
  log.message(`${paint('bold', heading)}\n${harmless(body)}`, ON_STDERR)
}

function write(message: string, initialValue?: string): Promise<string> {
  return reply(
    multiline({ message: `${message} (Tab, then Enter, to send)`, initialValue, showSubmit: true, ...ON_STDERR }),
  )
}

async function fillIn(schema: JsonObject): Promise<unknown> {
  const properties = Object.entries(propertiesOf(schema))
  if (properties.length === 0)
    return typedAs(schema, await reply(text({ message: `Data that fits ${JSON.stringify(schema)}`, ...ON_STDERR })))
  const fields: [string, unknown][] = []
  for (const [name, property] of properties) {
    const {
      description,
      type,
      enum: choices,
    } = Object(property) as { description?: string; type?: string; enum?: unknown[] }
    const isRequired = Array.isArray(schema.required) && schema.required.includes(name)
    const about = [description, choices?.map(toReadable).join(' | ') ?? type, !isRequired && 'optional'].filter(Boolean)
    const typed = await reply(
      text({ message: harmless(about.length > 0 ? `${name} (${about.join('; ')})` : name), ...ON_STDERR }),
    )
    if (typed) fields.push([name, typedAs(property, typed)])
  }
  return Object.fromEntries(fields)
}

async function judge({
  kind,
  path,
  message,
  content,
  evaluation,
  schema,
  correctableStepId,
}: Task): Promise<Answer | undefined> {
  if (message) show(path, message)
  if (evaluation)
    show(
      `${evaluation.gateId} turned this down`,
      [toReadable(content), '', ...evaluation.hints.map((hint) => `- ${hint}`)].join('\n'),
    )
  const choice = await choose(kind === 'approval' ? `Approve ${path}?` : 'Let it through?', {
    approve: 'Approve',
    ...(correctableStepId !== undefined && { correct: 'Correct it' }),
    reject: 'Reject',
    later: 'Leave it for later',
  })
  if (choice === 'later') return undefined
  if (choice === 'correct') {
    const corrected = await write('The correction', toReadable(content))
    return {
      decision: 'approve',
      result: typeof content === 'string' ? corrected : typedAs({ type: 'object' }, corrected),
    }
  }
  const data = choice === 'approve' && schema ? await fillIn(schema) : undefined
  const comment = await reply(text({ message: 'Comment (optional)', ...ON_STDERR }))
  return { decision: choice === 'approve' ? 'approve' : 'reject', data, comment: comment || undefined }
}

/** Gives nothing when the task is to stay open. */
export async function ask(task: Task): Promise<Answer | undefined> {
  if (task.kind === 'approval' || task.kind === 'escalation') return judge(task)
  if (task.kind === 'confirmation') {
    const choice = await choose(`Run the ${task.step?.type} step ${task.path}?`, {
      yes: 'Yes',
      rest: 'Yes, and all the rest',
      no: 'No',
    })
    return choice === 'no' ? { decision: 'reject' } : { decision: 'approve', rest: choice === 'rest' }
  }
  for (const { role, content } of task.messages ?? []) show(role, content)
  if (task.jsonSchema) show('The answer must fit', JSON.stringify(task.jsonSchema))
  return { result: await write(`Your answer for ${task.path}`) }
}
