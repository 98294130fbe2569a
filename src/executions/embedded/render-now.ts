// Renders a step's template while the core waits, which spares the step a command and two of its events.
import type { RunJobNow } from '../../kernel/job.js'
import type { Limits } from '../../kernel/limits.js'
import { checkStorable } from '../../kernel/validation.js'
import { renderJob } from '../../text/jobs.js'
import { refsOf, toVariables } from '../commands/variables.js'
import type { RenderNow } from '../core/inputs.js'
import { namedBy } from '../steps/result.js'
import type { ValueReader } from '../value-reader.js'
import { toRef } from '../values.js'

interface Dependencies {
  runNow: RunJobNow
  limits: Limits
}

/** `keep` takes a value that needs a row. One that stays in its event counts for no bytes. */
export function createRenderNow(
  { runNow, limits }: Dependencies,
  reader: () => ValueReader,
  keep: (key: string, body: string) => void,
): RenderNow {
  return (template, bindings, node) => {
    const named = node.type === 'result' && namedBy(template, bindings)
    if (named) return { value: named, bytes: 0 }
    const values = reader().readNow(refsOf(bindings, node))
    try {
      const done = values && runNow(renderJob, { template, variables: toVariables(values, bindings, node) })
      if (!done || checkStorable(done.output, limits).length > 0) return undefined
      const value = toRef(done.output, keep)
      return { value, bytes: 'key' in value ? value.bytes : 0 }
    } catch {
      // The `prepare` that follows meets the same error, and fails only the step. Thrown here, it would stop the core halfway.
      return undefined
    }
  }
}
