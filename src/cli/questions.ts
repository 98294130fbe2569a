// Asks the person at the terminal for a task's answer.
import { log, multiline, select, text } from '@clack/prompts'
import type { Input, Output } from '../client/index.js'
import { isObject, type JsonObject, toReadable, valueAt } from '../kernel/json.js'
import { nameFiles, toEditable } from '../text/files-in-text.js'
import { parseJson } from '../text/plain.js'
import { fieldsOf, type SchemaField, toTyped, WANTED, wholeFieldOf } from '../text/schema-fields.js'
import { type Terminal, reply } from './asking.js'
import { askForFiles, withCopies } from './file-questions.js'
import { asCorrection, jsonOrText, typedAs } from './inputs.js'
import { harmless, paint } from './terminal.js'

type Task = Output<'getTask'>
type ToolCall = NonNullable<Task['toolCall']>
export type Answer = Omit<Input<'completeTask'>, 'taskId' | 'wait'>

function choose(
  terminal: Terminal,
  message: string,
  choices: [value: string, label: string][],
  initialValue?: string,
): Promise<string> {
  const options = choices.map(([value, label]) => ({ value, label }))
  return reply(select({ message, options, initialValue, ...terminal }))
}

function show(terminal: Terminal, heading: string, body: string): void {
  log.message(`${paint('bold', heading)}\n${harmless(nameFiles(body))}`, terminal)
}

async function write(terminal: Terminal, question: string, initial: unknown = ''): Promise<string> {
  const { text: initialValue, restore } = toEditable(toReadable(initial))
  const message = `${question} (Tab, then Enter, to send)`
  return restore(await reply(multiline({ message, initialValue, showSubmit: true, ...terminal })))
}

/** Gives nothing for a field that is left out. */
async function fillIn(terminal: Terminal, field: SchemaField, earlier: unknown): Promise<unknown> {
  if (field.file?.isFileOnly) return askForFiles(terminal, field, earlier)
  const { name, title = name, description, takes, choices, isRequired } = field
  const isTyped = takes !== 'text' && takes !== 'choice'
  const about = [description, isTyped && WANTED[takes], !isRequired && 'optional'].filter(Boolean)
  const message = harmless(about.length > 0 ? `${title} (${about.join('; ')})` : title)
  const initialValue = toTyped(field, earlier ?? field.default)
  if (takes === 'choice') {
    const options = choices.map((value): [string, string] => [JSON.stringify(value), harmless(toReadable(value))])
    const chosen = await choose(
      terminal,
      message,
      isRequired ? options : [['', 'Leave it out'], ...options],
      initialValue,
    )
    return parseJson(chosen)?.value
  }
  function validate(typed: string | undefined): string | undefined {
    if (!typed) return isRequired ? 'This is required.' : undefined
    return isTyped && !parseJson(typed) ? `Must be ${WANTED[takes]}.` : undefined
  }
  const editable = toEditable(initialValue ?? '')
  const typed = await reply(text({ message, initialValue: editable.text, validate, ...terminal }))
  return typed ? typedAs(field, editable.restore(typed)) : undefined
}

async function askForData(terminal: Terminal, schema: JsonObject, earlier: unknown): Promise<unknown> {
  const fields = fieldsOf(schema)
  if (fields.length === 0)
    return fillIn(terminal, wholeFieldOf(`Data that fits ${JSON.stringify(schema)}`, schema), earlier)
  const entries: [string, unknown][] = []
  for (const field of fields) entries.push([field.name, await fillIn(terminal, field, valueAt(earlier, [field.name]))])
  return Object.fromEntries(entries)
}

/** Asks again after an empty text, unless that was meant. */
async function writeSomething(terminal: Terminal, question: string, initial: unknown): Promise<string> {
  for (;;) {
    const written = await write(terminal, question, initial)
    if (written.trim()) return written
    const choice = await choose(terminal, 'That is empty. Send it so?', [
      ['again', 'No, write it again'],
      ['send', 'Yes, send an empty text'],
    ])
    if (choice === 'send') return written
  }
}

async function judge(terminal: Terminal, task: Task, refused: Answer): Promise<Answer | undefined> {
  const { kind, path, message, content, result = content, evaluation, schema, correctableStepId } = task
  const { evaluations = evaluation ? [evaluation] : [] } = task
  if (message) show(terminal, path, message)
  if (evaluation) show(terminal, `The result of ${correctableStepId ?? path}`, toReadable(result))
  for (const { gateId, hints } of evaluations.filter(({ passed }) => !passed))
    show(terminal, `${gateId} turned this down`, hints.map((hint) => `- ${hint}`).join('\n'))
  const choices = {
    approve: 'Approve',
    ...(correctableStepId !== undefined && { correct: 'Correct it' }),
    reject: 'Reject',
    later: 'Leave it for later',
  }
  const question = kind === 'approval' ? `Approve ${path}?` : 'Let it through?'
  // After a correction that was refused, Enter must not let the uncorrected answer through.
  const choice = await choose(terminal, question, Object.entries(choices), 'result' in refused ? 'correct' : undefined)
  if (choice === 'later') return undefined
  if (choice === 'correct') {
    const corrected = await writeSomething(terminal, 'The correction', refused.result ?? result)
    return { decision: 'approve', result: asCorrection(corrected, result) }
  }
  const data = choice === 'approve' && schema ? await askForData(terminal, schema, refused.data) : undefined
  const comment = await reply(text({ message: 'Comment (optional)', initialValue: refused.comment, ...terminal }))
  return { decision: choice === 'approve' ? 'approve' : 'reject', data, comment: comment || undefined }
}

async function askForArguments(terminal: Terminal, initial: JsonObject): Promise<JsonObject> {
  for (let typed: unknown = initial; ;) {
    const written = await write(terminal, 'The arguments, as JSON', typed)
    const given = jsonOrText(written)
    if (isObject(given)) return given
    log.error('Must be a JSON object.', terminal)
    typed = written
  }
}

async function judgeCall(terminal: Terminal, task: Task, call: ToolCall, refused: Answer): Promise<Answer | undefined> {
  const { path, message = '', hints, fixedArguments = [], mayHaveBeenMade } = task
  show(terminal, path, message)
  show(terminal, `The model wants to call ${harmless(call.tool)}`, toReadable(call.arguments))
  if (hints) show(terminal, 'A gate turned this down', hints.map((hint) => `- ${hint}`).join('\n'))
  const choices = { approve: 'Approve', change: 'Change its arguments', reject: 'Reject', later: 'Leave it for later' }
  // Enter must not make a call again, nor make the one that the approver has tried to change.
  const preset = refused.arguments ? 'change' : mayHaveBeenMade ? 'later' : undefined
  const question = mayHaveBeenMade ? 'Make this call again?' : 'Make this call?'
  const choice = await choose(terminal, question, Object.entries(choices), preset)
  if (choice === 'later') return undefined
  const changeable = Object.entries(call.arguments).filter(([name]) => !fixedArguments.includes(name))
  const changed =
    choice === 'change'
      ? await askForArguments(terminal, refused.arguments ?? Object.fromEntries(changeable))
      : undefined
  const comment = await reply(text({ message: 'Comment (optional)', initialValue: refused.comment, ...terminal }))
  return { decision: choice === 'reject' ? 'reject' : 'approve', arguments: changed, comment: comment || undefined }
}

async function confirm(terminal: Terminal, { step, path }: Task): Promise<Answer> {
  const choice = await choose(terminal, `Run the ${step?.type} step ${path}?`, [
    ['yes', 'Yes'],
    ['rest', 'Yes, and all the rest'],
    ['no', 'No'],
  ])
  return choice === 'no' ? { decision: 'reject' } : { decision: 'approve', rest: choice === 'rest' }
}

function answerPrompt(terminal: Terminal, task: Task, refused: Answer): Promise<Answer> {
  const { messages = [], attachments = [], jsonSchema, path, url } = task
  for (const { role, content } of messages) show(terminal, role, content)
  return withCopies([...attachments, ...messages.flatMap((message) => message.attachments ?? [])], async (lines) => {
    const link = terminal.connection.isOwnProcess() ? [] : [`In the console: ${url}`]
    if (lines.length > 0) show(terminal, 'Attachments, kept until you have answered', [...lines, ...link].join('\n'))
    if (jsonSchema) show(terminal, 'The answer must fit', JSON.stringify(jsonSchema))
    return { result: await writeSomething(terminal, `Your answer for ${path}`, refused.result) }
  })
}

/** Gives nothing when the task is to stay open. What was typed for an answer that was `refused` is offered again. */
export async function ask(task: Task, terminal: Terminal, refused: Answer = {}): Promise<Answer | undefined> {
  if (task.kind === 'confirmation') return confirm(terminal, task)
  if (task.toolCall) return judgeCall(terminal, task, task.toolCall, refused)
  return task.kind === 'prompt' ? answerPrompt(terminal, task, refused) : judge(terminal, task, refused)
}
