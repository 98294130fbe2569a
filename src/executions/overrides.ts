// Which of an execution's safeguards a request would override. Each function gives that in words, or nothing.
import type { Budget } from '../workflows/schema.js'

/** `inForce` are the budgets that `asked` may replace. */
export function overrideInBudget(asked: Budget | undefined, inForce: (Budget | undefined)[]): string | undefined {
  const isRaised = (['maxTokens', 'maxCost'] as const).some((part) =>
    inForce.some((budget) => (asked?.[part] ?? 0) > (budget?.[part] ?? Infinity)),
  )
  return isRaised ? 'raise a budget' : undefined
}

export function overrideInOptions(
  isGated: boolean,
  asked: Budget | undefined,
  inForce: (Budget | undefined)[],
): string | undefined {
  return isGated ? overrideInBudget(asked, inForce) : 'turn the gates off'
}
