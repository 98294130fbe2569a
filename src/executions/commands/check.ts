// Judges a result with its gates: what code can check at once, and the rest once the judges and outside checks have answered.
import { checkGateJob } from '../../gates/jobs.js'
import { calleeOf, servicesOf } from '../../gates/link.js'
import type { Evaluation } from '../../gates/schema.js'
import { type Answers, type Check, isQuestion, isReferral, scoreGate } from '../../gates/score.js'
import { isoTime, waitAtMost } from '../../kernel/clock.js'
import { Fault } from '../../kernel/faults.js'
import { newId } from '../../kernel/ids.js'
import { isObject, type JsonObject } from '../../kernel/json.js'
import { isCallsForCaller } from '../../models/relayed.js'
import { renderJob } from '../../text/jobs.js'
import { at } from '../../workflows/graph.js'
import { type GateCheck, isRelaying } from '../../workflows/program.js'
import { describeVerdict } from '../core/gating.js'
import type { Outcome } from '../core/inputs.js'
import type { Command } from '../core/pending.js'
import type { Draft, Verdict } from '../core/stored.js'
import { mustBe } from '../steps/settings.js'
import type { Context, Rendering } from './context.js'
import { checkCalls, relayedMetadata } from './relaying.js'
import { loadOwnVariables } from './variables.js'

/** One gate's findings, but for those of its judges. */
export async function checkOne(
  { gate, ...templates }: GateCheck,
  variables: JsonObject,
  { node, run, stash, services: configured }: Rendering & Pick<Context, 'stash' | 'services'>,
): Promise<Draft> {
  const isOfResult = node.type !== 'gate' && templates.content === undefined
  const template =
    node.type === 'gate' && templates.content === undefined ? { ...templates, content: '{{ previous }}' } : templates
  const hasTemplates = Object.values(template).some((each) => each !== undefined)
  const rendered = hasTemplates ? ((await run(renderJob, { template, variables })) as JsonObject) : {}
  const { metadata = isRelaying(node) ? relayedMetadata(variables) : {}, passThreshold } = rendered
  if (!isObject(metadata)) throw mustBe('an object', 'metadata', metadata)
  if (passThreshold !== undefined && !(typeof passThreshold === 'number' && passThreshold >= 0 && passThreshold <= 1)) {
    throw mustBe('a number from 0 to 1', 'passThreshold', passThreshold)
  }

  const content = isOfResult ? variables.result : rendered.content
  const services = servicesOf(gate.definition, configured)
  const checks =
    isRelaying(node) && isCallsForCaller(content)
      ? await checkCalls(gate, content, metadata, run)
      : await run(checkGateJob, { gate, context: { content, metadata }, services })
  const { failureAction, onExhausted } = gate.definition
  const mayBeShown =
    node.type !== 'guarded_call' &&
    [failureAction, onExhausted].includes('escalate') &&
    checks.some((each) => !('passed' in each && each.passed))
  return { checks, passThreshold, content: mayBeShown && !isOfResult ? stash.put(content) : null }
}

export function toVerdict(evaluation: Evaluation, stash: Context['stash']): Verdict {
  const { gateId, evaluationId, passed, overallScore, hints } = evaluation
  const failed = evaluation.requirements.flatMap((each) => (each.passed ? [] : each.requirementId))
  return { gateId, evaluationId, passed, overallScore, hints, failed, report: stash.put(evaluation) }
}

function judged(drafts: Draft[], answers: Answers, { node, stash, clock }: Context): Outcome {
  const verdicts = drafts.map(({ checks, passThreshold }, index) => {
    const { id: gateId, revision, definition } = at(node.gates, index).gate
    const scores = scoreGate(definition, checks, answers, passThreshold)
    return toVerdict(
      { gateId, revision, evaluationId: newId('eval'), ...scores, timestamp: isoTime(clock.now()) },
      stash,
    )
  })
  return {
    kind: 'judged',
    verdicts,
    contents: drafts.map(({ content }) => content),
    summary: node.type === 'gate' ? { value: describeVerdict(at(verdicts, 0)) } : undefined,
  }
}

/** A gate step's `timeout` bounds its checks. The work itself is stopped by the limit that every check has. */
async function withinTimeout<Value extends object>(work: Promise<Value>, { node, clock }: Context): Promise<Value> {
  if (node.type !== 'gate') return work
  const value = await waitAtMost(node.timeoutMs, work, { clock })
  if (!value) throw new Fault('timeout', `The gate was not judged within ${node.timeoutMs} ms.`)
  return value
}

export async function check({ bindings, result }: Command<'check'>, context: Context): Promise<Outcome> {
  const { node, read, stash } = context
  const variables = await loadOwnVariables(bindings, context)
  if (node.type !== 'gate' && node.type !== 'guarded_call') [variables.result] = await read([result])
  const drafts = await withinTimeout(Promise.all(node.gates.map((each) => checkOne(each, variables, context))), context)
  const checks = drafts.flatMap((draft) => draft.checks)
  if (checks.every((each) => 'passed' in each)) return judged(drafts, { verdicts: [], findings: [] }, context)

  const questions = checks.filter(isQuestion).map(({ messages }) => stash.putMessages(messages, variables))
  const requirements = node.gates.flatMap(({ gate }) => gate.definition.requirements)
  const requests =
    node.checks &&
    checks
      .filter((_each, index) => calleeOf(at(requirements, index)))
      .map((each) => (isReferral(each) ? stash.put(each.request) : null))
  const bare = drafts.map((draft) => ({ ...draft, checks: draft.checks.map(withoutContent) }))
  return { kind: 'questioned', draft: stash.put(bare), questions, requests }
}

/** The messages and the requests hold the content, and are stored once, as their parts' own. */
function withoutContent(each: Check): object {
  if (isQuestion(each)) return { ...each, messages: [] }
  return isReferral(each) ? { ...each, request: null } : each
}

export async function conclude(command: Command<'conclude'>, context: Context): Promise<Outcome> {
  const refs = [command.draft, { list: command.verdicts }, { list: command.findings }]
  const [drafts, verdicts, findings] = (await context.read(refs)) as [Draft[], Answers['verdicts'], Answers['findings']]
  return judged(drafts, { verdicts: [...verdicts], findings: [...findings] }, context)
}
