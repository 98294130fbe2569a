import Type from 'typebox'
import { Fault } from '../../kernel/faults.js'
import { toText } from '../../kernel/json.js'
import { Strict } from '../../kernel/shapes.js'
import { clip, quote } from '../../kernel/wording.js'
import { prepareFirst } from '../core/decision.js'
import type { StepType } from './step-type.js'

/** The message is kept in the log and shown in lists, so it must stay short. */
const LONGEST_MESSAGE = 2000

const config = () => Strict({ message: Type.Optional(Type.String({ description: 'A template.' })) })

export const fail: StepType<'fail', typeof config> = {
  type: 'fail',
  config,
  // Like a gate step, a `fail` step gives no result, so `previous` looks through it.
  traits: { isRetried: false, hasEffects: false, isTransparent: true, isFree: true, facts: [] },
  mentions: null,
  link: (own, site) => site.withTemplates(own),
  async prepare({ message = '' }, { render, stepId }) {
    const text = toText(await render(message)).trim()
    throw new Fault('aborted', clip(text, LONGEST_MESSAGE) || `The step ${quote(stepId)} ended the workflow.`)
  },
  send: null,
  rules: { attempt: prepareFirst },
}
