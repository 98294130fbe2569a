/**
 * What a process is there for.
 * - `service`: all of it.
 * - `command`: it owns the database for one command, and advances only the executions that it is asked about.
 * - `scratch`: it leaves the database alone, and keeps what it stores in memory.
 */
export type Purpose = 'service' | 'command' | 'scratch'
