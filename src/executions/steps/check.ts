import { makeCheck } from '../../gates/outside-check.js'
import type { Callee, CheckRequest } from '../../gates/requirements/requirement-type.js'
import { CALLING } from '../core/calling.js'
import type { NodeType } from './step-type.js'

/** A gate's `http` or `tool` requirement. It comes with its request prepared, and its result is a finding. */
export const check: NodeType<'check', { callee: Callee; gateId: string; requirementId: string }> = {
  type: 'check',
  traits: { isInternal: true, isRetried: true, hasEffects: false, isTransparent: false, isFree: false, facts: [] },
  prepare: null,
  async send(_node, sending) {
    const { request, bounds, idempotencyKey, stash } = sending
    return { result: stash.put(await makeCheck(request as CheckRequest, sending, bounds, idempotencyKey)) }
  },
  rules: CALLING,
}
