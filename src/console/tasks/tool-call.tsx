// A model's tool call that waits for approval, and the box in which its arguments are changed.
import type { VNode } from 'preact'
import { type JsonObject, toReadable } from '../../kernel/json.js'
import { quoteAll } from '../../kernel/wording.js'
import { withUnixLines } from '../../text/plain.js'
import { Text } from '../ui/basics.js'
import { Field, FieldError, objectIn, textIn } from '../ui/fields.js'
import type { Task } from './inbox.js'

const PATH = '/arguments'

function changeableOf({ toolCall, fixedArguments = [] }: Task): string {
  const entries = Object.entries(toolCall?.arguments ?? {})
  return toReadable(Object.fromEntries(entries.filter(([name]) => !fixedArguments.includes(name))))
}

/** The changed arguments. Undefined if they were left as they are. */
export function argumentsIn(data: FormData, task: Task): JsonObject | undefined {
  if (textIn(data, PATH) === withUnixLines(changeableOf(task))) return undefined
  const changed = objectIn(data, PATH)
  if (!changed) throw new FieldError(PATH, 'Must be a JSON object. For no arguments, write {}.')
  return changed
}

export function ProposedCall({ of: { tool, arguments: given } }: { of: NonNullable<Task['toolCall']> }): VNode {
  return (
    <div class="task-part">
      <h3>
        The model wants to call <code>{tool}</code>
      </h3>
      <Text value={given} />
    </div>
  )
}

export function ArgumentsField({ task, error }: { task: Task; error?: Error }): VNode {
  const { fixedArguments = [] } = task
  const fixed = fixedArguments.length > 0 ? ` The workflow fixes ${quoteAll(fixedArguments)}.` : ''
  const initial = changeableOf(task)
  return (
    <Field
      path={PATH}
      label="Arguments, as JSON"
      hint={`Change them here, or approve the call as it is.${fixed}`}
      rows={Math.min(initial.split('\n').length + 1, 14)}
      initial={initial}
      isCode
      error={error}
    />
  )
}
