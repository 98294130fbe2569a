import { keyOf, type Mention, notRegistered, type Resolved, type Revision } from '../definitions/references.js'
import type { Problem } from '../kernel/errors.js'
import type { JsonObject } from '../kernel/json.js'
import { CALLER, type ModelDirectory, whyUnusable } from '../models/directory.js'
import { toJsonSchema } from '../templates/fields.js'
import type { ResponseSchema } from '../templates/schema.js'
import { typeOf } from './requirements/index.js'
import { type JudgeCriteria, llmJudge } from './requirements/llm-judge.js'
import type { GateDefinition, Requirement } from './schema.js'

/** A gate with all that judging needs. */
export interface LinkedGate extends Revision<GateDefinition> {
  schemas: Record<string, JsonObject>
  /** The model of each `llm_judge`, in order. */
  judges: string[]
}

function mentionsIn(requirement: Requirement): Mention[] {
  return typeOf(requirement).mentions?.(requirement.criteria ?? {}) ?? []
}

export function gateMentions({ requirements }: GateDefinition): Mention[] {
  return requirements.flatMap(mentionsIn)
}

/** `missing` is what the gate names that is not registered or configured. */
export function linkGate(
  { id, revision, definition }: Revision<GateDefinition>,
  resolved: Resolved,
  { providers, defaultModel }: ModelDirectory,
): { gate: LinkedGate; missing: Problem[] } {
  const gate: LinkedGate = { id, revision, definition, schemas: {}, judges: [] }
  const missing: Problem[] = []
  for (const [index, requirement] of definition.requirements.entries()) {
    const path = `/requirements/${index}/criteria`
    for (const mention of mentionsIn(requirement)) {
      const found = resolved[keyOf(mention)]
      if (found) gate.schemas[mention.reference] = toJsonSchema(found.definition as ResponseSchema)
      else missing.push({ path, message: notRegistered(mention) })
    }
    if (requirement.type !== llmJudge.type) continue
    const model = (requirement.criteria as JudgeCriteria).model ?? defaultModel
    const message =
      model === CALLER
        ? 'The judge has no model. Give it a `model`, or configure a `defaultModel`.'
        : whyUnusable(model, providers)
    if (message) missing.push({ path, message })
    gate.judges.push(model)
  }
  return { gate, missing }
}
