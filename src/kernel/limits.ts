const MIB = 1024 * 1024

export const DEFAULT_LIMITS = {
  bodyBytes: 8 * MIB,
  jsonDepth: 64,
  jsonValues: 500_000,
  workflowSteps: 5000,
  loopItems: 10_000,
  workflowDepth: 10,
  resultBytes: 8 * MIB,
  stepRuns: 100_000,
  executionBytes: 256 * MIB,
  renderMs: 1000,
  checkMs: 5000,
  runningExecutions: 10_000,
  queuedExecutions: 100_000,
  pendingBytes: 64 * MIB,
  lagMs: 1000,
}

export type Limits = typeof DEFAULT_LIMITS

/** Names a limit the way the configuration does, so that a refusal tells an operator what to raise. */
export function nameLimit<Name extends keyof Limits>(limits: Pick<Limits, Name>, name: Name): string {
  return `the limit of ${limits[name]} (limits.${name})`
}

export function tooDeep(limits: Limits): string {
  return `Nested deeper than ${nameLimit(limits, 'jsonDepth')}.`
}

export function tooManyValues(limits: Limits): string {
  return `Holds more values than ${nameLimit(limits, 'jsonValues')}.`
}
