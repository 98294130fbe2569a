import type { CaseReport, RunReport } from '#src/executions/suite-runs/schema.js'
import { type Api, dataOf, freshId, type Json } from './api.js'

export async function addSuite(api: Api, definition: Json): Promise<string> {
  return dataOf(await api.post('/suites', { definition: { id: freshId('suite'), ...definition } })).suiteId as string
}

/** Gives the run once it has ended. */
export async function runSuite(api: Api, suiteId: string, request: Json = {}): Promise<RunReport> {
  return dataOf(await api.post<RunReport>(`/suites/${suiteId}/run?wait=30000`, request))
}

export function casesOf(api: Api, { runId }: RunReport, query = ''): Promise<CaseReport[]> {
  return api.list<CaseReport>(`/suite-runs/${runId}/cases?per_page=200&${query}`)
}

/** Runs the steps as a suite of these cases, and gives those. */
export async function tryCases(
  api: Api,
  steps: Json[],
  cases: Json[],
  suite?: Json,
  workflow?: Json,
): Promise<CaseReport[]> {
  const workflowId = await api.addWorkflow(steps, workflow)
  return casesOf(api, await runSuite(api, await addSuite(api, { workflowId, cases, ...suite })))
}

/** `passed`, or the reasons. */
export const verdictsOf = (cases: CaseReport[]): string[] =>
  cases.map(({ passed, reasons }) => (passed ? 'passed' : reasons.join(' ')))
