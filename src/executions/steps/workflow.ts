import Type from 'typebox'
import { mention } from '../../definitions/references.js'
import { isObject } from '../../kernel/json.js'
import { OpenObject, Reference, Strict } from '../../kernel/shapes.js'
import { quote } from '../../kernel/wording.js'
import { schemaCheckJob } from '../../text/jobs.js'
import { at } from '../../workflows/graph.js'
import { describeChildFailure, startChild } from '../core/children.js'
import { prepareFirst } from '../core/decision.js'
import { fail } from '../core/failing.js'
import { offer } from '../core/gating.js'
import { scopeAt } from '../core/state.js'
import { mustBe, OrTemplate, refuseMisfit } from './settings.js'
import type { StepType } from './step-type.js'

const config = () =>
  Strict({
    workflowId: Reference('The child workflow.'),
    inputs: Type.Optional(OrTemplate(OpenObject(''), 'an object')),
  })

export const workflow: StepType<'workflow', typeof config, { inputs?: unknown; child: number }> = {
  type: 'workflow',
  config,
  traits: { isRetried: false, hasEffects: true, isTransparent: false, isFree: true, facts: ['executionId'] },
  mentions: ({ workflowId }) => mention('workflow', workflowId),
  link({ workflowId, inputs }, { linker, reads, configPath }) {
    reads.note(inputs, `${configPath}/inputs`)
    return { inputs, child: linker.flowOf(workflowId, `${configPath}/workflowId`) }
  },
  async prepare(node, { render, store, run, program }) {
    const value = await render(node.inputs ?? {})
    if (!isObject(value)) throw mustBe('an object', 'inputs', value)
    const { id, inputSchema: schema } = at(program.flows, node.child)
    const checked = schema ? await run(schemaCheckJob, { schema, value, fillDefaults: true }) : { value, problems: [] }
    refuseMisfit(`The inputs do not fit the workflow ${quote(id)}.`, checked.problems)
    return { value: store(checked.value) }
  },
  send: null,
  rules: {
    attempt: prepareFirst,

    prepared: ({ state }, run, _node, { value }) => startChild(state, run, value),

    *childSettled({ state }, run) {
      const child = scopeAt(state, run.path)
      const { result = null, failure } = child.end ?? {}
      if (!failure) return yield* offer(state, run, { result })
      const { kind, message, hints, overrides } = failure
      if (overrides === 'everything') return yield* fail(state, run, { kind, message, overrides })
      // The parent may excuse a child that ran out of its own budget, but not one that a person refused.
      yield* fail(state, run, {
        kind: 'child_failed',
        message: describeChildFailure(state, child, failure),
        ...(hints && { hints }),
        overrides: kind === 'limit_exceeded' ? undefined : overrides,
      })
    },
  },
}
