/**
 * What a process is there for.
 * - `service`: all of it.
 * - `mcp`: the same, but it fires no schedule, since it lives only while an AI client is open.
 * - `command`: it owns the database for one command, and advances only the executions that it is asked about.
 * - `scratch`: it leaves the database alone, and keeps what it stores in memory.
 */
export type Purpose = 'service' | 'mcp' | 'command' | 'scratch'

/** The process stays, and advances every execution. */
export const isLasting = (purpose: Purpose): boolean => purpose === 'service' || purpose === 'mcp'
