import { keyOf, type Mention, notRegistered, type Resolved, type Revision } from '../definitions/references.js'
import { formOf, type ServiceForm } from '../executions/steps/http-request.js'
import type { Problem } from '../kernel/errors.js'
import { type JsonObject, own } from '../kernel/json.js'
import { whyUnconfigured } from '../kernel/wording.js'
import { CALLER, type ModelDirectory, whyUnusable } from '../models/directory.js'
import { toJsonSchema } from '../templates/fields.js'
import type { ResponseSchema } from '../templates/schema.js'
import type { Service } from '../tools/schema.js'
import { typeOf } from './requirements/index.js'
import { type JudgeCriteria, llmJudge } from './requirements/llm-judge.js'
import type { Callee } from './requirements/requirement-type.js'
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

export const calleeOf = (requirement: Requirement): Callee | undefined =>
  typeOf(requirement).callee?.(requirement.criteria ?? {})

/** Whom each of its `http` and `tool` requirements calls, in order. */
export const calleesOf = ({ requirements }: GateDefinition): Callee[] =>
  requirements.flatMap((each) => calleeOf(each) ?? [])

export function servicesOf(
  definition: GateDefinition,
  configured: Record<string, Service>,
): Record<string, ServiceForm> {
  const names = calleesOf(definition).flatMap((callee) => ('service' in callee ? callee.service : []))
  return Object.fromEntries(names.map((name) => [name, formOf(own(configured, name))]))
}

/** What is configured, that a gate may name. */
export interface Configured {
  models: ModelDirectory
  services: string[]
  mcpServers: string[]
}

function whyUnreachable(callee: Callee, { services, mcpServers }: Configured): string | undefined {
  return 'service' in callee
    ? whyUnconfigured('service', callee.service, services)
    : whyUnconfigured('MCP server', callee.server, mcpServers)
}

/** `missing` is what the gate names that is not registered or configured. */
export function linkGate(
  { id, revision, definition }: Revision<GateDefinition>,
  resolved: Resolved,
  configured: Configured,
): { gate: LinkedGate; missing: Problem[] } {
  const { providers, defaultModel } = configured.models
  const gate: LinkedGate = { id, revision, definition, schemas: {}, judges: [] }
  const missing: Problem[] = []
  for (const [index, requirement] of definition.requirements.entries()) {
    const path = `/requirements/${index}/criteria`
    for (const mention of mentionsIn(requirement)) {
      const found = resolved[keyOf(mention)]
      if (found) gate.schemas[mention.reference] = toJsonSchema(found.definition as ResponseSchema)
      else missing.push({ path, message: notRegistered(mention) })
    }
    const callee = calleeOf(requirement)
    const unreachable = callee && whyUnreachable(callee, configured)
    if (unreachable) missing.push({ path, message: unreachable })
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
