import type { VNode } from 'preact'
import { useState } from 'preact/hooks'
import { isObject } from '../../kernel/json.js'
import { plural } from '../../kernel/wording.js'
import { useAction } from '../state/actions.js'
import { client, may } from '../state/session.js'
import { Failure } from '../ui/basics.js'

function hasCache(step: unknown): boolean {
  return isObject(step) && (step.cache !== undefined || (isObject(step.config) && hasCache(step.config.step)))
}

/** The button is shown only for a workflow in which a step has a `cache`. */
export function EmptyCache({ workflowId, definition }: { workflowId: string; definition: unknown }): VNode | null {
  const [removed, setRemoved] = useState<number>()
  const emptying = useAction()
  const steps = isObject(definition) ? [definition.steps, definition.finally].flat() : []
  if (!may('emptyCache') || !steps.some(hasCache)) return null
  const empty = async (): Promise<void> => setRemoved((await client.emptyCache({ workflowId })).data.removed)
  const question = 'Empty the cache? Its steps will ask their models again.'
  return (
    <>
      <button onClick={() => confirm(question) && emptying.run(empty)}>Empty the cache</button>
      {removed !== undefined && !emptying.isBusy && !emptying.error && (
        <span class="muted" role="status">
          Removed {plural(removed, 'answer')}.
        </span>
      )}
      <Failure error={emptying.error} />
    </>
  )
}
