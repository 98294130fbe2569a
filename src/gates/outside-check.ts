// Makes the call of an `http` or `tool` requirement, in an execution or outside one, and reads its verdict.
import Type, { type Static } from 'typebox'
import { describeProblem } from '../kernel/errors.js'
import { Fault } from '../kernel/faults.js'
import type { Job, RunJob } from '../kernel/job.js'
import { isObject, type JsonObject, weighsAtMost } from '../kernel/json.js'
import type { Limits } from '../kernel/limits.js'
import { checkShape } from '../kernel/validation.js'
import { clip, quote } from '../kernel/wording.js'
import { nameFiles } from '../text/files-in-text.js'
import { isQuickRender } from '../text/jobs.js'
import { loadFilters } from '../text/liquid/render.js'
import { normalizeJson, parseJson } from '../text/plain.js'
import type { Bounds } from '../tools/caller.js'
import type { McpServers } from '../tools/mcp-servers.js'
import type { CallService } from '../tools/services.js'
import { leadsThroughNull, type Outcome, readsIn, testContent, valueOf } from './content-templates.js'
import { type CheckRequest, fail, type Finding, pass } from './requirements/requirement-type.js'
import { Subject } from './subject.js'

export interface Callers {
  callService: CallService
  mcpServers: McpServers
  run: RunJob
}

export interface Reply {
  /** Such as `The service "erp"`. */
  who: string
  result: unknown
  response: { status: number; warning?: string } | null
}

const noVerdict = (who: string, cause: string): Fault =>
  new Fault('validation_error', `${who} gave no verdict. ${cause}`)

const excerptOf = (value: unknown): string => clip(nameFiles(JSON.stringify(value ?? null)), 200)

/** Other keys are passed over, and null is as good as nothing. */
const Verdict = Type.Object({
  passed: Type.Boolean(),
  score: Type.Optional(Type.Unsafe<number | null>({ type: ['number', 'null'], minimum: 0, maximum: 1 })),
  hint: Type.Optional(Type.Unsafe<string | null>({ type: ['string', 'null'] })),
  details: Type.Optional(Type.Unknown()),
})

/** A verdict may come as text, and MCP servers wrap what is no object in `result`. */
function unwrapped(result: unknown): unknown {
  const value = isObject(result) && Object.keys(result).join() === 'result' ? result.result : result
  return typeof value === 'string' ? parseJson(value)?.value : value
}

function readVerdict({ who, result }: Reply): Finding {
  const value = unwrapped(result)
  const verdict = typeof value === 'boolean' ? { passed: value } : value
  if (!isObject(verdict) || !('passed' in verdict))
    throw noVerdict(who, `It must answer true, false or an object with \`passed\`, not ${excerptOf(result)}.`)
  const problems = checkShape(Verdict, verdict)
  if (problems.length > 0) throw noVerdict(who, problems.map(describeProblem).join(' '))
  const { passed, score, hint, details: given } = verdict as Static<typeof Verdict>
  const details = isObject(given) ? given : (given ?? null) === null ? {} : { value: given }
  const message = `${who} ${passed ? 'accepted the content' : 'turned the content down'}.`
  return {
    passed,
    score: score ?? Number(passed),
    message,
    hint: passed ? undefined : hint?.trim() || message,
    details,
  }
}

/** A status outside 2xx was accepted as an answer, so what its body lacks fails the requirement and is no fault. */
function outcomeOf(
  { expression, context }: Decider,
  reply: Reply,
  variables: JsonObject,
  limits: Limits,
): Outcome<boolean> {
  const reads = readsIn('condition', expression).filter(([name]) => name !== 'json' && name !== 'metadata')
  const unreachable = reads.find((read) => leadsThroughNull(read, reads, variables))
  try {
    if (unreachable) throw new Fault('template_error', `${unreachable.join('.')} is missing.`)
    return testContent(expression, new Subject(context), limits, variables)
  } catch (error) {
    if (!(error instanceof Fault) || error.kind !== 'template_error') throw error
    if (error.details.variable?.startsWith('metadata')) throw error
    if ((reply.response?.status ?? 200) >= 300) return { value: false }
    throw noVerdict(reply.who, `\`expression\` cannot read its reply, ${excerptOf(reply.result)}. ${error.message}`)
  }
}

type Decider = Required<CheckRequest>['decidedBy']

function decide(decider: Decider, reply: Reply, limits: Limits): Finding {
  const { expression } = decider
  const variables = normalizeJson({ result: reply.result, response: reply.response }) as JsonObject
  const outcome = outcomeOf(decider, reply, variables, limits)
  const details = { expression }
  if ('value' in outcome && outcome.value) return pass('The condition holds.', details)
  // Only what the condition reads is quoted, since the rest of the reply may be no business of a model's.
  const facts = readsIn('condition', expression)
    .filter(([name = '']) => name in variables)
    .map((read) => `${read.join('.')} is ${excerptOf(valueOf(read, variables))}`)
  const message = 'flaw' in outcome ? outcome.flaw : 'The condition does not hold.'
  const found = facts.length > 0 ? ` ${reply.who} answered that ${[...new Set(facts)].join(', and ')}.` : ''
  return fail(0, message, `${message}${found} Change the content so that this holds: ${expression}`, details)
}

export const decideJob: Job<{ decider: Decider; reply: Reply }, Finding> = {
  module: import.meta.url,
  name: "Reading a check's reply",
  timeLimit: 'checkMs',
  isSmall: (input) => isQuickRender(input.decider.expression) && weighsAtMost(input, 32_768),
  load: ({ decider }) => loadFilters(decider.expression),
  run: ({ decider, reply }, limits) => decide(decider, reply, limits),
}

async function send({ call }: CheckRequest, callers: Callers, bounds: Bounds, idempotencyKey: string): Promise<Reply> {
  if ('server' in call) {
    const result = await callers.mcpServers.call(call.server, call.tool, call.arguments, bounds)
    return { who: `The tool ${quote(call.tool)}`, result, response: null }
  }
  const { body: result, ...response } = await callers.callService({ idempotencyKey, ...call }, bounds)
  const who = `The service ${quote(call.service)}`
  // A step keeps a write's flawed reply, but no verdict can rest on one.
  if (response.warning) throw noVerdict(who, response.warning)
  return { who, result, response }
}

/** Rejects with a `Fault` when the reply gives no verdict. */
export async function readReply({ decidedBy }: CheckRequest, reply: Reply, run: RunJob): Promise<Finding> {
  return decidedBy ? run(decideJob, { decider: decidedBy, reply }) : readVerdict(reply)
}

/** Rejects with a `Fault` when there is no verdict. */
export async function makeCheck(
  request: CheckRequest,
  callers: Callers,
  bounds: Bounds,
  idempotencyKey: string,
): Promise<Finding> {
  return readReply(request, await send(request, callers, bounds, idempotencyKey), callers.run)
}
