import Type from 'typebox'
import { workflowsToList } from '../kernel/actor.js'
import { ServiceError } from '../kernel/errors.js'
import { type Operation, operation } from '../kernel/operation.js'
import { PAGE_QUERY, paginate } from '../kernel/paging.js'
import { Id, Strict } from '../kernel/shapes.js'
import { quote } from '../kernel/wording.js'
import { TriggerId, type TriggerKey, TriggerState } from './schema.js'
import { sortKeyOf, type TriggerStore } from './store.js'

/** `onResumed` is told once a trigger's resumption is on disk. */
export function triggerOperations(store: TriggerStore, onResumed: () => void): Operation[] {
  async function setPaused(key: TriggerKey, isPaused: boolean): Promise<{ data: TriggerState }> {
    const data = await store.setPaused(key, isPaused)
    if (!data) {
      const message = `There is no workflow ${quote(key.workflowId)} with a trigger ${quote(key.triggerId)}.`
      throw new ServiceError('NOT_FOUND', message)
    }
    if (!isPaused) onResumed()
    return { data }
  }
  const steering = {
    method: 'POST' as const,
    tag: 'Triggers',
    role: 'editor' as const,
    params: Strict({ workflowId: Id, triggerId: TriggerId }),
    output: TriggerState,
    errors: ['NOT_FOUND' as const],
    example: { params: { workflowId: 'digest', triggerId: 'morning' } },
    workflowsOf: ({ params }: { params: TriggerKey }) => [params.workflowId],
  }

  return [
    operation({
      name: 'list_triggers',
      method: 'GET',
      path: '/triggers',
      tag: 'Triggers',
      summary: 'List the schedules and the triggers on hooks, by workflow',
      role: 'viewer',
      query: Strict({ workflowId: Type.Optional(Id), ...PAGE_QUERY }),
      replies: 'page',
      output: TriggerState,
      errors: [],
      example: {},
      workflowsOf: () => [],
      async handle({ query: { workflowId, ...query } }, { actor }) {
        const page = await paginate<TriggerState, string>(query, {
          keyType: 'string',
          keyOf: sortKeyOf,
          read: (window) => store.list(workflowsToList(actor, workflowId), window),
        })
        return { page }
      },
    }),
    operation({
      ...steering,
      name: 'pause_trigger',
      path: '/workflows/{workflowId}/triggers/{triggerId}/pause',
      summary: "Pause a trigger: a schedule starts nothing, and a hook's executions stay queued",
      isUrgent: true,
      handle: ({ params }) => setPaused(params, true),
    }),
    operation({
      ...steering,
      name: 'resume_trigger',
      path: '/workflows/{workflowId}/triggers/{triggerId}/resume',
      summary: 'Resume a trigger. A schedule goes on from now',
      mayDestroy: true,
      handle: ({ params }) => setPaused(params, false),
    }),
  ]
}
