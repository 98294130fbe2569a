import Type from 'typebox'
import { type Operation, operation } from '../kernel/operation.js'
import { Id, Strict } from '../kernel/shapes.js'
import { TriggerOutcome } from './schema.js'
import type { HookService } from './service.js'
import { unverified, verifyDelivery, type Verifying } from './verify.js'

export function hookOperations(service: HookService, verifying: Verifying): Operation[] {
  return [
    operation({
      name: 'deliver_to_hook',
      method: 'POST',
      path: '/hooks/{name}',
      tag: 'Hooks',
      summary: 'Start the workflows that listen to a hook',
      description:
        "It takes no API key: sign it as the hook's `scheme` asks. A delivery that comes again gets the same answer.",
      role: 'anyone',
      verify: (request) => verifyDelivery(request, verifying),
      params: Strict({ name: Id }),
      // Open, since the triggers' templates see all the sender's headers.
      headers: Type.Object({
        'idempotency-key': Type.Optional(Type.String({ description: 'Identifies a delivery to a `bearer` hook.' })),
      }),
      body: Type.Unknown({ description: "What the triggers' templates see as `body`." }),
      output: Strict({ executions: Type.Array(TriggerOutcome) }),
      statuses: { 202: 'Accepted. The executions are on disk.' },
      errors: ['UNAUTHORIZED'],
      example: { params: { name: 'helpdesk' }, body: { type: 'message.created', customer: 'c-17', text: 'Hello' } },
      async handle({ params: { name }, headers, body }, { deliveryId, actor, traceparent, audit = {} }) {
        if (!deliveryId) throw unverified()
        const executions = await service.deliver({ id: deliveryId, name, body, headers, actor, traceparent })
        audit.detail = executions.flatMap(({ executionId }) => executionId ?? []).join(' ') || undefined
        return { data: { executions }, status: 202 }
      },
    }),
  ]
}
