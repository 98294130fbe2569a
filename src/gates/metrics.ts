import Type, { type Static } from 'typebox'
import type { Tally } from '../db/counters.js'
import { Dictionary, Share, Strict } from '../kernel/shapes.js'
import type { PastEvaluation } from './schema.js'

const RATES = { evaluations: Type.Integer(), passed: Type.Integer(), passRate: Share, meanScore: Share }
export const GateMetrics = Strict({ ...RATES, requirements: Dictionary(Strict(RATES)) })
export type GateMetrics = Static<typeof GateMetrics>
type Rates = Omit<GateMetrics, 'requirements'>

export function subjectOf(gateId: string): string {
  return `gate/${gateId}`
}

/** A tally is named `passed/<requirementId>` or `failed/<requirementId>`, with no id for the gate as a whole. */
export function talliesOf({ gateId, passed, overallScore, requirements }: PastEvaluation): Tally[] {
  return [{ requirementId: '', passed, score: overallScore }, ...requirements].map((each) => ({
    subject: subjectOf(gateId),
    name: `${each.passed ? 'passed' : 'failed'}/${each.requirementId}`,
    count: 1,
    total: each.score,
  }))
}

export function toMetrics(tallies: Tally[]): GateMetrics {
  const byName = new Map(tallies.map((tally) => [tally.name, tally]))
  function ratesOf(id: string): Rates {
    const [passes, failures] = [byName.get(`passed/${id}`), byName.get(`failed/${id}`)]
    const passed = passes?.count ?? 0
    const evaluations = passed + (failures?.count ?? 0)
    const mean = (sum: number): number => Math.round((sum / (evaluations || 1)) * 1e9) / 1e9
    return {
      evaluations,
      passed,
      passRate: passed / (evaluations || 1),
      meanScore: mean((passes?.total ?? 0) + (failures?.total ?? 0)),
    }
  }
  const ids = new Set(tallies.map(({ name }) => name.slice(name.indexOf('/') + 1)).filter(Boolean))
  return { ...ratesOf(''), requirements: Object.fromEntries([...ids].map((id) => [id, ratesOf(id)])) }
}
