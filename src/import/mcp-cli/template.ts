// An mcp-cli template, whose steps run in the order of the file.
import type { Step } from '../../workflows/step-schemas.js'
import type { Entry } from '../entry.js'
import { toStepId } from '../names.js'
import { withDefault } from '../nunjucks/filters.js'
import { answerOf, type Value } from '../nunjucks/liquid.js'
import { type Flow, nameOf, scopeOf } from './flow.js'
import { after, convertStep } from './steps.js'

export interface Ordered {
  steps: Step[]
  /** The step whose answer is the workflow's. */
  lastId?: string
}

export function convertTemplateSteps(document: Entry, flow: Flow): Ordered {
  const answers = new Map<string, Value>()
  const scope = scopeOf(flow, (name) => answers.get(name))
  const entries = document.at('steps').list()
  // Before any step makes up an id, so that each keeps its own name.
  const ids = entries.map((entry, index) => flow.claimStepId(toStepId(nameOf(entry) ?? `step-${index + 1}`)))
  const steps: Step[] = []

  for (const [index, entry] of entries.entries()) {
    entry.at('depends_on').take()
    const piece = convertStep(entry, { flow, scope, id: ids[index] as string }, flow.failing)
    if (!piece) continue
    const before = steps.slice(-1).map(({ id }) => id)
    for (const step of piece.steps.length > 1 ? after(before, piece) : piece.steps) steps.push(step)

    const unsure = new Set(piece.steps.filter(({ when, onError }) => when ?? onError).map(({ id }) => id))
    for (const [name, id] of new Map(piece.names)) {
      // Branches often share an `output`, which then means the answer of the one that ran.
      const earlier = unsure.has(id) ? answers.get(name) : undefined
      const fallbacks = earlier?.filters ?? []
      const answer = earlier ? withDefault(answerOf(id), { ...earlier, filters: [] }) : answerOf(id)
      answers.set(name, { ...answer, filters: [...answer.filters, ...fallbacks] })
    }
  }
  return { steps, lastId: steps.at(-1)?.id }
}
