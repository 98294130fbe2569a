import { type Problem, under } from '../kernel/errors.js'
import { Fault } from '../kernel/faults.js'
import type { Job } from '../kernel/job.js'
import { weigh, weighsAtMost } from '../kernel/json.js'
import type { Message } from '../kernel/shapes.js'
import { quote } from '../kernel/wording.js'
import { isQuickRender } from '../text/jobs.js'
import { loadFilters } from '../text/liquid/render.js'
import { inspectOverContent, renderHint } from './content-templates.js'
import { readVerdict } from './judge.js'
import type { LinkedGate } from './link.js'
import { typeOf } from './requirements/index.js'
import type { CheckContext } from './requirements/requirement-type.js'
import type { GateDefinition } from './schema.js'
import { type Check, requirementIds, totalWeight } from './score.js'
import { type EvaluationContext, Subject } from './subject.js'

/** Content times requirements that the slowest of them, nested Markdown, gets through in about 10 ms. */
const SMALL_WORK = 24_000

export const checkGateJob: Job<
  { gate: LinkedGate; context: EvaluationContext } & Pick<CheckContext, 'services'>,
  Check[]
> = {
  module: import.meta.url,
  name: 'Checking the gate',
  timeLimit: 'checkMs',
  isSmall: ({ gate: { definition, schemas }, context }) =>
    isQuickRender([definition, schemas]) &&
    weigh(context, SMALL_WORK) * Math.max(definition.requirements.length, 2) <= SMALL_WORK &&
    !definition.requirements.some((each) => typeOf(each).canBeSlow?.(each.criteria ?? {}, schemas)),

  async load({ gate: { definition } }) {
    await loadFilters(definition.requirements)
    for (const each of definition.requirements) await typeOf(each).load?.(each.criteria ?? {})
  },

  run({ gate: { id, definition, schemas }, context, services }, limits) {
    const subject = new Subject(context)
    return definition.requirements.map((requirement, index) => {
      try {
        const check = typeOf(requirement).check(requirement.criteria ?? {}, subject, { limits, schemas, services })
        if ('passed' in check && check.passed) return check
        const hint = renderHint(requirement.hint, subject, limits)
        return hint === undefined ? check : { ...check, hint }
      } catch (error) {
        if (!(error instanceof Fault)) throw error
        const place = `In the requirement ${quote(requirementIds(definition.requirements)[index] ?? '')} of the gate ${quote(id)}`
        throw new Fault(error.kind, `${place}: ${error.message}`, error.details)
      }
    })
  },
}

export const readVerdictJob: Job<{ answer: string; messages: Message[] }, ReturnType<typeof readVerdict>> = {
  module: import.meta.url,
  name: "Reading the judge's verdict",
  timeLimit: 'checkMs',
  isSmall: ({ answer, messages }) => answer.length <= 4096 && weighsAtMost(messages, 65_536),
  run: ({ answer, messages }, limits) => readVerdict(answer, messages, limits),
}

function* inspectGate({ requirements }: GateDefinition): Generator<Problem> {
  if (totalWeight(requirements) === 0) {
    yield { path: '/requirements', message: 'Every weight is 0, so there is no score. Give one requirement a weight.' }
  }
  const ids = new Set<string>()
  for (const [index, requirement] of requirements.entries()) {
    const path = `/requirements/${index}`
    const { id, criteria = {}, hint } = requirement
    if (id !== undefined && ids.has(id))
      yield { path: `${path}/id`, message: `Two requirements have the id ${quote(id)}.` }
    if (id !== undefined) ids.add(id)
    yield* under(`${path}/criteria`, [...(typeOf(requirement).inspect?.(criteria) ?? [])])
    yield* inspectOverContent('template', hint, `${path}/hint`)
  }
}

export const inspectGateJob: Job<GateDefinition, Problem[]> = {
  module: import.meta.url,
  name: 'Inspecting the gate',
  timeLimit: 'checkMs',
  isSmall: (definition) => weighsAtMost(definition, 8192),
  run: (definition) => [...inspectGate(definition)],
}
