import Type from 'typebox'
import { mention } from '../../definitions/references.js'
import { isObject } from '../../kernel/json.js'
import { OpenObject, Reference, Strict } from '../../kernel/shapes.js'
import { quote } from '../../kernel/wording.js'
import { schemaCheckJob } from '../../text/jobs.js'
import { at } from '../../workflows/graph.js'
import { order, prepareFirst } from '../core/decision.js'
import { fail, pastLimit } from '../core/failing.js'
import { offer } from '../core/gating.js'
import { childIdOf } from '../core/ids.js'
import { flowOf, ROOT, scopeAt } from '../core/state.js'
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

    *prepared({ state }, run, _node, { value: inputs }) {
      if (scopeAt(state, run.scope).depth >= state.limits.workflowDepth)
        return yield* fail(state, run, pastLimit(state, 'The workflows are nested deeper than', 'workflowDepth'))
      const executionId = childIdOf(scopeAt(state, ROOT).executionId, state.counts.children + 1)
      yield order(run, { kind: 'children' })
      yield { type: 'execution.started', path: run.path, executionId, inputs }
    },

    *childSettled({ state }, run) {
      const child = scopeAt(state, run.path)
      const { result = null, failure } = child.end ?? {}
      if (!failure) return yield* offer(state, run, { result })
      const { kind, message, stepId, overrides } = failure
      if (overrides === 'everything') return yield* fail(state, run, { kind, message, overrides })
      const where = stepId === undefined ? '' : ` at its step ${quote(stepId)}`
      // A child's own budget is its own affair, but a person's refusal is not.
      yield* fail(state, run, {
        kind: 'child_failed',
        message: `The workflow ${quote(flowOf(state, child).id)} failed${where} (${kind}). ${message}`,
        overrides: kind === 'limit_exceeded' ? undefined : overrides,
      })
    },
  },
}
