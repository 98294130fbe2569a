import Type from 'typebox'
import { mention } from '../../definitions/references.js'
import { GATE_USE } from '../../gates/schema.js'
import { Share, Strict } from '../../kernel/shapes.js'
import { linkGateUse } from '../../workflows/link-gates.js'
import type { Reach } from '../../workflows/program.js'
import { order } from '../core/decision.js'
import { OrTemplate, StepId, Timeout } from './settings.js'
import type { StepType } from './step-type.js'

const config = () =>
  Strict({
    ...GATE_USE,
    passThreshold: Type.Optional(OrTemplate(Share, 'a number from 0 to 1')),
    repair: Type.Optional(
      Type.Array(StepId, { description: 'By default the prompt steps that `previous` is made of.' }),
    ),
    timeout: Timeout,
  })

export const gate: StepType<'gate', typeof config, { reach: Reach }> = {
  type: 'gate',
  config,
  traits: { isRetried: true, hasEffects: false, isTransparent: true, isFree: true, facts: ['gateResults'] },
  mentions: ({ gateId }) => mention('gate', gateId),
  link({ gateId, content, metadata, passThreshold, repair, timeout }, { linker, reads, step, path, isInLoop }) {
    if (step.gates) linker.refuse(`${path}/gates`, 'A gate step has no result worth judging. Add a second gate step.')
    if (repair && isInLoop)
      linker.refuse(
        `${path}/config/repair`,
        'Inside a loop or `finally`, a gate step cannot repair. Put `gates` on the prompt step.',
      )
    reads.note({ metadata, passThreshold }, `${path}/config`)
    const uses = reads.note(content === undefined ? '{{ previous }}' : content, `${path}/config/content`)
    const [sources, readsPrevious] = [reads.sourcesOf(uses), uses.some(({ read }) => read[0] === 'previous')]
    const isOneSource = !isInLoop && sources.length + Number(readsPrevious) === 1
    return {
      // workflows/repair.ts completes the reach, once it knows all the steps.
      reach: {
        repairs: [],
        isNamed: false,
        corrects: isOneSource ? sources : [],
        readsPrevious: isOneSource && readsPrevious,
      },
      gates: linkGateUse(linker, { gateId, content, metadata, passThreshold }, `${path}/config/gateId`),
      timeoutMs: timeout,
    }
  },
  prepare: null,
  send: null,
  rules: {
    *attempt(_decision, run, { gates }) {
      // With no gate it completes rather than being skipped, which would skip its dependents too.
      if (gates.length === 0)
        yield { type: 'step.completed', path: run.path, result: { value: 'Not evaluated: gateValidation is off.' } }
      else yield order(run, { kind: 'check' })
    },
  },
}
