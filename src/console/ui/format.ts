import type { Output } from '../../client/index.js'

export function duration(milliseconds: number): string {
  if (milliseconds < 1000) return `${Math.round(milliseconds)} ms`
  const units = [
    [86_400_000, 'd'],
    [3_600_000, 'h'],
    [60_000, 'min'],
    [1000, 's'],
  ] as const
  const [size, unit] = units.find(([length]) => milliseconds >= length) ?? units[3]
  return `${Number((milliseconds / size).toFixed(1))} ${unit}`
}

export const count = (value: number): string => value.toLocaleString('en')
export const cost = (value: number): string =>
  value.toLocaleString('en', value < 1 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 2 })
/** Rounded down, so that a score which falls short never reads as its mark. */
export const percent = (share: number): string => `${Math.floor(share * 1000 + 1e-9) / 10}%`
export const moment = (time: string): string =>
  new Date(time).toLocaleString('en-GB', { dateStyle: 'medium', timeStyle: 'medium' })

export function ago(time: string): string {
  const elapsedMs = Date.now() - Date.parse(time)
  return elapsedMs < 60_000 ? 'just now' : `${duration(elapsedMs).replace(/\.\d/, '')} ago`
}

export function spending(usage: Output<'chat'>['usage']): string {
  const cached = usage.cachedTokens ? ` (${count(usage.cachedTokens)} cached)` : ''
  const price = usage.cost > 0 ? `, cost ${cost(usage.cost)}` : ''
  return `${count(usage.inputTokens + usage.outputTokens)} tokens${cached}${price}`
}
