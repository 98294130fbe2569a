import type { Revision } from '../../definitions/references.js'
import { isoTime } from '../../kernel/clock.js'
import { Fault } from '../../kernel/faults.js'
import { isObject } from '../../kernel/json.js'
import { describeValue, quote } from '../../kernel/wording.js'
import { generateJob } from '../../templates/jobs.js'
import type { ResponseSchema } from '../../templates/schema.js'
import { at } from '../../workflows/graph.js'
import { order } from '../core/decision.js'
import { offer } from '../core/gating.js'
import { sourcesOfPrevious } from '../core/previous.js'
import { flowOf, resultOf, scopeAt, stepAt } from '../core/state.js'
import type { Ref } from '../core/stored.js'
import { refuseMisfit } from './settings.js'
import type { NodeType } from './step-type.js'

/** Follows all the steps of a workflow, and makes its `finalResult`. */
export const result: NodeType<'result', { template?: unknown; responseSchema?: Revision<ResponseSchema> }> = {
  type: 'result',
  traits: { isInternal: true, isRetried: false, hasEffects: false, isTransparent: false, isFree: true, facts: [] },
  async prepare({ template, responseSchema: schema }, { command: { given = null }, ...preparation }) {
    const { read, render, store, run, stash, clock } = preparation
    const [data] = template === undefined ? await read([given]) : [await render(template)]
    const value = given ?? store(data)
    if (!schema) return { value }
    const subject = `The final result does not fit the response schema ${quote(schema.id)}.`
    if (!isObject(data))
      throw new Fault('validation_error', `${subject} It must be an object, not ${describeValue(data)}.`)
    const { response, problems } = await run(generateJob, { schema, data, options: {}, time: isoTime(clock.now()) })
    refuseMisfit(subject, problems)
    return { value, response: stash.put(response) }
  },
  send: null,
  rules: {
    *attempt({ state }, run, { template, responseSchema, position }) {
      if (template !== undefined) return yield order(run, { kind: 'prepare' })
      const scope = scopeAt(state, run.scope)
      const entryOf = (each: number): [string, Ref] => [
        at(flowOf(state, scope).places, each).stepId,
        resultOf(stepAt(state, scope, each)),
      ]
      const endings = { fields: sourcesOfPrevious(state, scope, position).map(entryOf) }
      if (!responseSchema) return yield* offer(state, run, { result: endings })
      yield { type: 'step.prepared', path: run.path, prepared: endings }
      yield order(run, { kind: 'prepare' })
    },

    *prepared({ state }, run, _node, { value, response }) {
      yield* offer(state, run, { result: value, response })
    },
  },
}
