/**
 * What a process is there for.
 * - `service`: all of it.
 * - `mcp`: the same, but it fires no schedule, since it lives only while an AI client is open.
 * - `command`: it owns the database for one command, and advances only the executions that it is asked about.
 * - `scratch`: it leaves the database alone, and keeps what it stores in memory.
 * - `trial`: the same, but no service that is running may do the work in its place, since that would store things.
 */
export type Purpose = 'service' | 'mcp' | 'command' | 'scratch' | 'trial'

export const isInMemory = (purpose: Purpose): boolean => purpose === 'scratch' || purpose === 'trial'

/** The process stays, and advances every execution. */
export const isLasting = (purpose: Purpose): boolean => purpose === 'service' || purpose === 'mcp'
