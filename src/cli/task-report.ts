// Words a task for the terminal: as a row of a list, and in full.
import type { Output } from '../client/index.js'
import { toReadable } from '../kernel/json.js'
import { clip } from '../kernel/wording.js'
import { nameFiles } from '../text/files-in-text.js'
import { indent } from './terminal.js'

type Task = Output<'getTask'>
type Details = Output<'getTaskDetails'>
type Part = [heading: string, value: unknown]

/** The task's question, on one line. */
export function summarize({ kind, path, message }: Task): string {
  return clip(nameFiles(message || `The ${kind} task of ${path}`).replace(/\s+/g, ' '), 200)
}

export const cellsOf = (task: Task): string[] => [
  task.taskId,
  `${task.createdAt.slice(0, 19)}Z`,
  task.workflowId,
  summarize(task),
]

function section([heading, value]: Part): string[] {
  if (value === undefined) return []
  const text = nameFiles(toReadable(value))
  // Later lines are indented, so that what a customer or a model wrote cannot pass for a heading.
  return [text.includes('\n') ? `${heading}:\n${indent(text, '  ')}` : `${heading}: ${text}`]
}

/** What lies behind the question. */
export function describeBackground({ task, labels, inputs, item, previous }: Details): string {
  const named = Object.entries(labels).map(([name, value]) => `${name}:${value}`)
  const parts: Part[] = [
    ['Execution', [task.executionId, task.workflowId, ...named].join('  ')],
    ['Inputs', inputs],
    ['Item', item],
    ...previous.map(({ stepId, result }): Part => [`Result of ${stepId}`, result]),
    ['Approvers', task.approvers?.join(', ')],
    ['Expires', task.expiresAt],
  ]
  return parts.flatMap(section).join('\n')
}

export function describeQuestion({ task, closing }: Details): string {
  const { message, toolCall, hints, content, result = content, messages = [], schema, jsonSchema, url } = task
  const parts: Part[] = [
    ['Question', message || summarize(task)],
    ...messages.map(({ role, content: text }): Part => [role, text]),
    ['Call', toolCall && `${toolCall.tool} ${JSON.stringify(toolCall.arguments)}`],
    ['Result', result],
    ['Hints', hints?.join('\n')],
    ['Data must fit', schema && JSON.stringify(schema)],
    ['Result must fit', jsonSchema && JSON.stringify(jsonSchema)],
    ['Console', url],
    [
      'Closed',
      closing && [closing.reason, closing.by && `by ${closing.by}`, `at ${closing.time}`].filter(Boolean).join(' '),
    ],
    ['Answer', closing?.answer && JSON.stringify(closing.answer)],
  ]
  return parts.flatMap(section).join('\n')
}
