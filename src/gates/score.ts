import { clip } from '../kernel/wording.js'
import type { Verdict } from './judge.js'
import { typeOf } from './requirements/index.js'
import type { Finding, Question, Referral } from './requirements/requirement-type.js'
import type { Evaluation, GateDefinition, PastEvaluation, Requirement, RequirementResult } from './schema.js'

const DEFAULT_THRESHOLD = 0.7
const LONGEST_HINT = 4000
const ON_FAILURE = {
  stop: 'stop_workflow',
  retry: 'retry_with_hints',
  escalate: 'request_review',
  warn: 'proceed_with_warning',
}

/** Drops the noise of binary fractions, by which 0.7 + 0.1 is less than 0.8. */
function tidy(number: number): number {
  return Number(number.toPrecision(12))
}

/** Each one's `id`, else its type, then `type_2` for a second of that type. */
export function requirementIds(requirements: Requirement[]): string[] {
  const taken = new Set(requirements.map(({ id }) => id))
  const counts = new Map<string, number>()
  return requirements.map(({ id, type }) => {
    if (id !== undefined) return id
    const nameAt = (count: number): string => (count === 1 ? type : `${type}_${count}`)
    let count = (counts.get(type) ?? 0) + 1
    while (taken.has(nameAt(count))) count++
    counts.set(type, count)
    return nameAt(count)
  })
}

export function totalWeight(requirements: Requirement[]): number {
  return tidy(requirements.reduce((sum, { weight = 1 }) => sum + weight, 0))
}

function isRequired(requirement: Requirement, gate: GateDefinition): boolean {
  const asksForScoring = requirement.weight !== undefined || gate.passThreshold !== undefined
  return requirement.required ?? !(asksForScoring && typeOf(requirement).isScored)
}

/** One requirement's outcome before any judge or outside check has answered. What awaits one carries the author's own hint, if there is one. */
export type Check = Finding | ((Question | Referral) & { hint?: string })

export function isReferral(check: Check): check is Referral {
  return 'request' in check
}

export function isQuestion(check: Check): check is Question {
  return 'messages' in check
}

function findingOf({ minScore, hint }: Question & { hint?: string }, verdict: Verdict | undefined): Finding {
  if (!verdict) throw new Error('A judge was counted without its verdict')
  const { score, reason } = verdict
  const message = `The judge scored ${score}; ${minScore} needed.`
  return {
    passed: score >= minScore,
    score,
    message,
    hint: hint ?? (reason.trim() || message),
    details: { minScore, reason },
  }
}

/** What the judges and the outside checks said, each in the order of its kind among the checks. Scoring takes them out. */
export interface Answers {
  verdicts: Verdict[]
  findings: Finding[]
}

function settle(check: Check, { verdicts, findings }: Answers): Finding {
  if (isQuestion(check)) return findingOf(check, verdicts.shift())
  if (!('request' in check)) return check
  const finding = findings.shift()
  if (!finding) throw new Error('An outside check was counted without its finding')
  return { ...finding, hint: check.hint ?? finding.hint }
}

type Scores = Omit<Evaluation, 'gateId' | 'revision' | 'evaluationId' | 'timestamp'>

export function scoreGate(gate: GateDefinition, checks: Check[], answers: Answers, passThreshold?: number): Scores {
  const findings = checks.map((check) => settle(check, answers))
  const ids = requirementIds(gate.requirements)
  const requirements = gate.requirements.map((requirement, index) => {
    const { passed, score, message, details } = findings[index] as Finding
    const weighing = { weight: requirement.weight ?? 1, required: isRequired(requirement, gate) }
    return { requirementId: ids[index] ?? '', passed, score: tidy(score), message, ...weighing, details }
  })

  const weighted = requirements.reduce((sum, each) => sum + each.weight * (each.passed ? 1 : each.score), 0)
  const overallScore = Math.min(tidy(weighted / totalWeight(gate.requirements)), 1)
  const threshold = passThreshold ?? gate.passThreshold ?? DEFAULT_THRESHOLD
  const passed = requirements.every((each) => each.passed || !each.required) && overallScore >= threshold - 1e-10
  const onPass = ['proceed_to_next_step', ...(overallScore < 1 ? ['optional_refinement_available'] : [])]
  return {
    passed,
    overallScore,
    passThreshold: threshold,
    requirements,
    hints: findings.flatMap((each) => (each.passed ? [] : clip(each.hint ?? each.message, LONGEST_HINT))),
    nextActions: passed ? onPass : [ON_FAILURE[gate.failureAction ?? 'stop']],
  }
}

export function withoutContent(evaluation: Evaluation): PastEvaluation {
  const { gateId, revision, evaluationId, passed, overallScore, timestamp } = evaluation
  const requirements = evaluation.requirements.map((each) => ({
    requirementId: each.requirementId,
    passed: each.passed,
    score: each.score,
  }))
  return { gateId, revision, evaluationId, passed, overallScore, requirements, timestamp }
}

type GateResults = Record<string, Pick<RequirementResult, 'passed' | 'score' | 'message' | 'details'>>

/** By `requirementId`. Where two gates of one step use the same id, the later one's is `<gateId>/<requirementId>`. */
export function toGateResults(evaluations: Evaluation[]): GateResults {
  const results = new Map<string, GateResults[string]>()
  for (const { gateId, requirements } of evaluations) {
    for (const { requirementId, passed, score, message, details } of requirements) {
      const key = results.has(requirementId) ? `${gateId}/${requirementId}` : requirementId
      results.set(key, { passed, score, message, details })
    }
  }
  return Object.fromEntries(results)
}
