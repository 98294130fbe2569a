// An mcp-cli template, whose steps run in the order of the file.
import type { Step } from '../../workflows/step-schemas.js'
import type { Entry } from '../entry.js'
import { toStepId } from '../names.js'
import { withDefault } from '../nunjucks/filters.js'
import { answerOf, type Value } from '../nunjucks/liquid.js'
import { type FileContext, nameOf, scopeOf } from './context.js'
import { convertStep, withDependencies } from './steps.js'

export interface OrderedSteps {
  steps: Step[]
  /** The step whose answer is the workflow's. */
  lastId?: string
}

export function convertTemplateSteps(document: Entry, file: FileContext): OrderedSteps {
  const answers = new Map<string, Value>()
  const scope = scopeOf(file, (name) => answers.get(name))
  const entries = document.at('steps').list()
  // These ids are claimed before any helper step's, so that each step keeps its own name.
  const ids = entries.map((entry, index) => file.claimStepId(toStepId(nameOf(entry) ?? `step-${index + 1}`)))
  const steps: Step[] = []

  for (const [index, entry] of entries.entries()) {
    entry.at('depends_on').take()
    const converted = convertStep(entry, { file, scope, id: ids[index] as string }, file.policy)
    if (!converted) continue
    const before = steps.slice(-1).map(({ id }) => id)
    for (const step of converted.steps.length > 1 ? withDependencies(before, converted) : converted.steps)
      steps.push(step)

    const unsure = new Set(converted.steps.filter(({ when, onError }) => when ?? onError).map(({ id }) => id))
    for (const [name, id] of new Map(converted.names)) {
      // Branches often share an `output`, which then means the answer of the one that ran.
      const earlier = unsure.has(id) ? answers.get(name) : undefined
      const fallbacks = earlier?.filters ?? []
      const answer = earlier ? withDefault(answerOf(id), { ...earlier, filters: [] }) : answerOf(id)
      answers.set(name, { ...answer, filters: [...answer.filters, ...fallbacks] })
    }
  }
  return { steps, lastId: steps.at(-1)?.id }
}
