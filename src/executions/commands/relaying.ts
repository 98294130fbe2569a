// What differs for a prompt step that relays its caller's request: the tools, the result, and how a gate judges it.
import { checkGateJob } from '../../gates/jobs.js'
import type { LinkedGate } from '../../gates/link.js'
import { pass } from '../../gates/requirements/requirement-type.js'
import type { Requirement } from '../../gates/schema.js'
import type { Check } from '../../gates/score.js'
import type { RunJob } from '../../kernel/job.js'
import type { JsonObject } from '../../kernel/json.js'
import { type CallsForCaller, isCallsForCaller, lastQuestionIn, type Relayed, textOf } from '../../models/relayed.js'
import type { Toolbox } from '../../tools/toolbox.js'
import { at } from '../../workflows/graph.js'
import type { RelayInputs } from '../steps/prompt.js'

const judgesCalls = ({ type }: Requirement): boolean => type === 'sensitive_data' || type === 'forbidden_terms'

export function lendCallersTools(variables: JsonObject): { tools: Toolbox; relayed: Relayed } {
  const { messages, parameters } = variables as RelayInputs
  const tools: Toolbox = new Map()
  for (const { name, description, parameters: schema } of parameters.tools?.map((tool) => tool.function) ?? [])
    tools.set(name, { server: '', name, description: description ?? '', inputSchema: schema ?? { type: 'object' } })
  return { tools, relayed: { messages, parameters } }
}

/**
 * The result for an answer that fits a schema. It stays JSON text where the value would be taken for something else:
 * for plain text, or for tool calls, which most requirements do not judge.
 */
export function asRelayedResult(value: unknown): unknown {
  return typeof value === 'object' && value !== null && !isCallsForCaller(value) ? value : JSON.stringify(value)
}

export function relayedMetadata(variables: JsonObject): JsonObject {
  const { messages, metadata } = variables as RelayInputs
  const given = messages.filter(({ role }) => role !== 'assistant')
  return { messages, question: lastQuestionIn(messages), source: given.map(textOf).join('\n\n'), ...metadata }
}

/** A check for each of the gate's requirements. Those that are about a final text pass. */
export async function checkCalls(
  gate: LinkedGate,
  { content, toolCalls }: CallsForCaller,
  metadata: JsonObject,
  run: RunJob,
): Promise<Check[]> {
  const { requirements } = gate.definition
  const checks = await run(checkGateJob, {
    gate: { ...gate, definition: { ...gate.definition, requirements: requirements.filter(judgesCalls) } },
    context: { content: [content, ...toolCalls.map((call) => call.arguments)], metadata },
    services: {},
  })
  let next = 0
  return requirements.map((each) =>
    judgesCalls(each) ? at(checks, next++) : pass('Not judged, since the answer calls tools.', {}),
  )
}
