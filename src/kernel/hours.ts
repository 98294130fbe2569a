export const HOUR_MS = 3_600_000
export const HOUR_DIGITS = 7

/** Begins the name of a counter that is kept by the hour. Such names sort in the order of time. */
export const hourName = (time: number): string => String(Math.floor(time / HOUR_MS)).padStart(HOUR_DIGITS, '0')
