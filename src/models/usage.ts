// What calls use and cost. `cachedTokens` is left out when it is 0, as it is in all that release 1.0.0 stored.
import type { Usage } from '../kernel/shapes.js'
import type { Price } from './directory.js'

export const NO_USAGE: Usage = { inputTokens: 0, outputTokens: 0, cost: 0 }

interface Tokens {
  input: number
  output: number
  /** A part of `input`, as the provider reported it. */
  cached?: number
}

export function priceTokens(price: Price | undefined, { input, output, cached = 0 }: Tokens): Usage {
  const cachedTokens = cached > 0 ? Math.min(Math.round(cached), input) : 0
  const perMillion = price
    ? (input - cachedTokens) * price.input + cachedTokens * (price.cachedInput ?? price.input) + output * price.output
    : 0
  const usage = { inputTokens: input, outputTokens: output, cost: perMillion / 1_000_000 }
  return cachedTokens ? { ...usage, cachedTokens } : usage
}

/** For a sum that is shown, without the noise of adding doubles. */
export const roundCost = (cost: number): number => Math.round(cost * 1e9) / 1e9

export function addUsage(a: Usage, b: Usage, sign: 1 | -1 = 1): Usage {
  const sum = {
    inputTokens: a.inputTokens + sign * b.inputTokens,
    outputTokens: a.outputTokens + sign * b.outputTokens,
    // The cost is rounded, or what a budget sets aside and gives back would not come to nothing.
    cost: Math.round((a.cost + sign * b.cost) * 1e12) / 1e12,
  }
  const cachedTokens = (a.cachedTokens ?? 0) + sign * (b.cachedTokens ?? 0)
  return cachedTokens ? { ...sum, cachedTokens } : sum
}
