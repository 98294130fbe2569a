// Erasing an execution takes back its tallies as these functions give them then, from its stored summary and steps'
// figures. A release that adds a tally must therefore give it only for executions that it has counted itself.
import type { Tally } from '../../db/counters.js'
import { digest } from '../../kernel/ids.js'
import type { Usage } from '../../kernel/shapes.js'
import { roundCost } from '../../models/usage.js'
import { elapsedMs, flowOf, pathOf, ROOT, scopeAt, type State } from '../core/state.js'
import type { WorkflowMetrics } from '../metrics-schema.js'
import type { ExecutionSummary } from '../schema.js'
import { talliesOfHour } from './overview.js'

/** Durations are counted in buckets that each start 2% above the last. */
const BUCKET_GROWTH = 1.02
const USAGE_PARTS = ['inputTokens', 'outputTokens', 'cachedTokens', 'cost'] as const

export function subjectOf(workflowId: string): string {
  return `workflow/${workflowId}`
}

export const ALL_WORKFLOWS = 'executions'
export const LABELS = 'labels'

/** Of `name:value`. It is short and plain, whatever the label is, and differs for labels that differ. */
export function labelKey(label: string): string {
  // UTF-8 writes every lone surrogate alike, so such a label is escaped, after a colon, with which no name starts.
  return digest(/\p{Surrogate}/u.test(label) ? `:${JSON.stringify(label)}` : label).slice(0, 32)
}

export function labelKeysOf(labels: Record<string, string>): string[] {
  return Object.entries(labels).map(([name, value]) => labelKey(`${name}:${value}`))
}

/** What one step adds to its workflow's metrics. It is stored, so later releases may only add to its end. */
export type StepFigures = [stepId: string, status: string, durationMs: number, attempts: number, usage?: Usage]

export function stepFiguresOf(state: State): StepFigures[] {
  const root = scopeAt(state, ROOT)
  const figures: StepFigures[] = []
  for (const place of flowOf(state, root).places.slice(0, -1)) {
    const run = state.runs[pathOf(root, place)]
    if (!run || run.isCopy) continue
    const { status, startedAt = 0, endedAt = 0, attempts, usage } = run
    const step: StepFigures = [place.stepId, status, startedAt && elapsedMs(startedAt, endedAt), attempts]
    if (usage) step.push(usage)
    figures.push(step)
  }
  return figures
}

const once = (subject: string, name: string): Tally => ({ subject, name, count: 1, total: 0 })

export function talliesOfStart({ workflowId, suiteId }: ExecutionSummary, labelKeys: string[]): Tally[] {
  if (suiteId !== undefined) return []
  const labels = labelKeys.map((key) => once(LABELS, key))
  return [once(subjectOf(workflowId), 'started'), once(ALL_WORKFLOWS, 'started'), ...labels]
}

/** A step's are named `step/<id>/<what>`. */
export function talliesOfEnd(summary: ExecutionSummary, steps: StepFigures[]): Tally[] {
  if (!summary.endTime || summary.suiteId !== undefined) return []
  const subject = subjectOf(summary.workflowId)
  const tally = (name: string, total = 0): Tally => ({ subject, name, count: 1, total })
  const usageTallies = (prefix: string, usage: Usage | undefined): Tally[] =>
    usage ? USAGE_PARTS.filter((part) => usage[part]).map((part) => tally(prefix + part, usage[part])) : []
  const endedAt = Date.parse(summary.endTime)
  const durationMs = elapsedMs(Date.parse(summary.startTime), endedAt)
  const tallies = [
    tally(summary.status),
    once(ALL_WORKFLOWS, summary.status),
    ...usageTallies('', summary.usage),
    ...talliesOfHour(summary, endedAt, durationMs),
  ]
  if (summary.status !== 'cancelled')
    tallies.push(tally(`duration/${Math.round(Math.log1p(durationMs) / Math.log(BUCKET_GROWTH))}`, durationMs))

  for (const [stepId, status, stepMs, attempts, usage] of steps) {
    const prefix = `step/${stepId}/`
    tallies.push(tally(prefix + status, stepMs), ...usageTallies(prefix, usage))
    if (attempts > 1) tallies.push(tally(`${prefix}retries`, attempts - 1))
  }
  return tallies
}

function percentile(buckets: Tally[], share: number): number {
  let rank = Math.ceil(share * buckets.reduce((sum, { count }) => sum + count, 0))
  const bucket = buckets.find(({ count }) => (rank -= count) <= 0)
  return bucket ? Math.round(bucket.total / bucket.count) : 0
}

export function toMetrics(tallies: Tally[]): WorkflowMetrics {
  const byName = new Map(tallies.map((tally) => [tally.name, tally]))
  const count = (name: string): number => byName.get(name)?.count ?? 0
  const total = (name: string): number => roundCost(byName.get(name)?.total ?? 0)
  const usageOf = (prefix: string): Usage => ({
    inputTokens: total(`${prefix}inputTokens`),
    outputTokens: total(`${prefix}outputTokens`),
    ...(count(`${prefix}cachedTokens`) > 0 && { cachedTokens: total(`${prefix}cachedTokens`) }),
    cost: total(`${prefix}cost`),
  })

  const stepIds = new Set(tallies.flatMap(({ name }) => /^step\/([^/]+)/.exec(name)?.[1] ?? []))
  const steps = [...stepIds].map((id) => {
    const prefix = `step/${id}/`
    const [completed, failed] = [count(`${prefix}completed`), count(`${prefix}failed`)]
    const meanDuration = Math.round(
      (total(`${prefix}completed`) + total(`${prefix}failed`)) / (completed + failed || 1),
    )
    return [
      id,
      {
        completed,
        failed,
        skipped: count(`${prefix}skipped`),
        retries: total(`${prefix}retries`),
        meanDuration,
        usage: usageOf(prefix),
      },
    ] as const
  })
  const buckets = tallies
    .filter(({ name }) => name.startsWith('duration/'))
    .sort((a, b) => a.total / a.count - b.total / b.count)
  const [completed, failed] = [count('completed'), count('failed')]
  return {
    executions: count('started'),
    completed,
    failed,
    cancelled: count('cancelled'),
    successRate: completed / (completed + failed || 1),
    duration: { p50: percentile(buckets, 0.5), p95: percentile(buckets, 0.95) },
    usage: usageOf(''),
    steps: Object.fromEntries(steps),
  }
}
