import Type from 'typebox'
import { toText } from '../../kernel/json.js'
import { OpenObject, Strict } from '../../kernel/shapes.js'
import { withNumericBounds } from '../../text/subschemas.js'
import { createTask, prepareFirst } from '../core/decision.js'
import { fail, rejection } from '../core/failing.js'
import { offer } from '../core/gating.js'
import { ExpiresIn, FailOrContinue } from './settings.js'
import type { StepType } from './step-type.js'

const EXPIRED = { decision: 'expired', comment: null, data: null, by: null }

const config = () =>
  Strict({
    message: Type.Optional(Type.String({ description: 'A template.' })),
    schema: Type.Optional(OpenObject("A JSON Schema for the answer's `data`.")),
    approvers: Type.Optional(Type.Array(Type.String(), { minItems: 1, description: 'The actors who may answer.' })),
    expiresIn: ExpiresIn,
    onReject: FailOrContinue,
    onExpire: FailOrContinue,
  })

export const approval: StepType<'approval', typeof config> = {
  type: 'approval',
  config,
  traits: { isRetried: false, hasEffects: false, isTransparent: true, isFree: false, isAttended: true, facts: [] },
  mentions: null,
  link(own, { linker, reads, configPath }) {
    reads.note(own.message, `${configPath}/message`)
    if (!own.schema) return own
    linker.inspectSchema(own.schema, `${configPath}/schema`)
    return { ...own, schema: withNumericBounds(own.schema) }
  },
  prepare: async ({ message }, { render, stash, stepId }) => ({
    value: stash.put(toText(await render(message ?? `Approve the step "${stepId}"?`))),
  }),
  send: null,
  rules: {
    attempt: prepareFirst,

    *prepared({ state, now }, run, { expiresIn }, { value }) {
      yield { type: 'step.prepared', path: run.path, prepared: value }
      yield createTask(state, run, { kind: 'approval' }, expiresIn === undefined ? undefined : now + expiresIn)
    },

    *answered({ state }, run, { onReject }, answer) {
      if (answer.decision === 'reject' && onReject !== 'continue') yield* fail(state, run, rejection(answer))
      else yield* offer(state, run, { result: answer.result ?? null })
    },

    *timeUp({ state }, run, { onExpire, expiresIn }) {
      if (onExpire === 'continue') yield* offer(state, run, { result: { value: EXPIRED } })
      else yield* fail(state, run, { kind: 'expired', message: `Nobody answered within ${expiresIn} ms.` })
    },
  },
}
