// What a result tells a model to do next.
import type { Execution } from '../client/index.js'
import { clip } from '../kernel/wording.js'

export const INSTRUCTIONS = `Stepgate runs workflows of several steps, and checks each answer with a quality gate before it goes on.
Find one with list_workflows, read its inputs with get_workflow, and start it with execute_workflow.
You may be asked to write a step's answer yourself. The last text of each result says what to do next.
In a definition, prompts and values are Liquid templates over the inputs, "previous" and "steps.<id>.result".`

/** Only so many tasks are described, since each repeats its prompt and a loop may have opened hundreds. */
export const MOST_TASKS = 5
/** A tool call's arguments are cut to this length in the text. The task itself has them whole. */
const LONGEST_ARGUMENTS = 1000

export function isExecution(data: unknown): data is Execution {
  return typeof data === 'object' && data !== null && 'stepResults' in data
}

function aboutTask(task: Execution['tasks'][number]): string {
  const { taskId, kind, path, url, hints, jsonSchema, messages = [], toolCall } = task
  if (toolCall) {
    const call = `${toolCall.tool} with ${clip(JSON.stringify(toolCall.arguments), LONGEST_ARGUMENTS)}`
    const caution = task.mayHaveBeenMade ? ' It was approved before and then cut off, so it may have been made.' : ''
    return `The step "${path}" waits for a person to approve a call of ${call}.${caution} Show the user ${url}, and call get_execution once they have answered.`
  }
  if (kind === 'confirmation')
    return `Ask the user whether the step "${path}" may start, then call complete_task with taskId "${taskId}" and decision "approve" or "reject".`
  if (kind !== 'prompt')
    return `The step "${path}" waits for a person's ${kind === 'approval' ? 'approval' : 'review'}. Show the user ${url}, and call get_execution once they have answered.`
  const lead = hints
    ? `Your answer for the step "${path}" was turned down. Write it again`
    : `Write the answer for the step "${path}" yourself`
  const form = jsonSchema ? `JSON that fits the task's jsonSchema` : 'text'
  return `${lead}, replying to the task's messages, then call complete_task with taskId "${taskId}" and your ${form} as result. The last message is:\n${messages.at(-1)?.content ?? ''}`
}

export function whatNext({ executionId, status, tasks, error, pauseMessage, resultUrl }: Execution): string {
  const id = `executionId "${executionId}"`
  const byStatus: Record<Execution['status'], string> = {
    running: `It is still running. Call get_execution with ${id} and wait 25000.`,
    waiting: tasks.length > 0 ? '' : `It waits for a signal from another system. Call get_execution with ${id} later.`,
    paused: pauseMessage
      ? `Its budget has run out. ${pauseMessage} Tell the user, who can raise it.`
      : `It is paused. Call resume_execution with ${id} to go on.`,
    completed: resultUrl
      ? `It has completed. Its result is too large to be here, so give the user ${resultUrl}.`
      : 'It has completed. Give the user its finalResult.',
    failed: `It has failed. Tell the user why: ${error?.message}`,
    cancelled: 'It was cancelled.',
  }
  return [...tasks.slice(0, MOST_TASKS).map(aboutTask), byStatus[status]].filter(Boolean).join('\n\n')
}
