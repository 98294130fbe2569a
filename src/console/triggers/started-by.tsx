import type { VNode } from 'preact'
import type { Output } from '../../client/index.js'
import { moment } from '../ui/format.js'

export function StartedBy({ of: { workflowId, trigger } }: { of: Output<'listExecutions'> }): VNode | null {
  if (!trigger) return null
  return (
    <p class="muted">
      Started by the {trigger.kind === 'schedule' ? 'schedule' : 'trigger'}{' '}
      <a href={`triggers?workflow=${workflowId}`}>{trigger.id}</a>
      {trigger.kind === 'schedule' ? `, due ${moment(trigger.time)}` : ', on a hook'}
    </p>
  )
}
