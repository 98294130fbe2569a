import type { Revision } from '../../definitions/references.js'
import { isoTime } from '../../kernel/clock.js'
import { Fault } from '../../kernel/faults.js'
import { isObject } from '../../kernel/json.js'
import { describeValue, quote } from '../../kernel/wording.js'
import { generateJob } from '../../templates/jobs.js'
import type { ResponseSchema } from '../../templates/schema.js'
import { at } from '../../workflows/graph.js'
import type { Bindings } from '../core/bindings.js'
import { order } from '../core/decision.js'
import { offer } from '../core/gating.js'
import { sourcesOfPrevious } from '../core/previous.js'
import { offerRendered } from '../core/rendering.js'
import { flowOf, resultOf, scopeAt, stepAt } from '../core/state.js'
import type { Ref } from '../core/stored.js'
import { refuseMisfit } from './settings.js'
import type { NodeType } from './step-type.js'

const LONE_VARIABLE = /^\{\{\s*(?:steps\.([\w-]+)\.result|(\w+))\s*\}\}$/

/** The result of the step that a template does nothing but name: by its id, by its `output`, or as `previous`. */
export function namedBy(template: unknown, { steps, names, previous }: Bindings): Ref | undefined {
  const [, stepId, name] = (typeof template === 'string' && LONE_VARIABLE.exec(template)) || []
  if (name === 'previous') return previous?.length === 1 ? previous[0] : undefined
  if (name !== undefined) return names.find(([each]) => each === name)?.[1]
  const facts = steps.fields.find(([each]) => each === stepId)?.[1]
  return facts && 'fields' in facts ? facts.fields.find(([fact]) => fact === 'result')?.[1] : undefined
}

/** Follows all the steps of a workflow, and makes its `finalResult`. */
export const result: NodeType<'result', { template?: unknown; responseSchema?: Revision<ResponseSchema> }> = {
  type: 'result',
  traits: { isInternal: true, isRetried: false, hasEffects: false, isTransparent: false, isFree: true, facts: [] },
  async prepare({ template, responseSchema: schema }, { command, read, render, store, run, stash, clock }) {
    // A loop's result may be larger than a template may make, and failing for that would waste all its items.
    const given = namedBy(template, command.bindings) ?? command.given ?? null
    if (given && !schema) return { value: given }
    const [data] = template === undefined || given ? await read([given]) : [await render(template)]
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
    *attempt(decision, run, { template, responseSchema, position }) {
      if (template !== undefined && !responseSchema) return yield* offerRendered(decision, run, template)
      if (template !== undefined) return yield order(run, { kind: 'prepare' })
      const { state } = decision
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
