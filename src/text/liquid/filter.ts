// What our filters have in common.
import { type Context, filters, toValueSync } from 'liquidjs'
import { Fault, type FaultDetails } from '../../kernel/faults.js'

export interface FilterCall {
  context: Context
}
export type Filter = (this: FilterCall, value: unknown, ...options: unknown[]) => unknown

export function builtIn(name: string, call: FilterCall, value: unknown, ...options: unknown[]): unknown {
  return toValueSync((filters[name] as Filter).call(call, value, ...options))
}

export function misuse(message: string, operand: unknown, details?: FaultDetails): Fault {
  return new Fault('template_error', message, { operands: [operand], ...details })
}

export function wrapEach(names: string, wrap: (name: string) => Filter): Record<string, Filter> {
  return Object.fromEntries(names.split(/\s+/).map((name) => [name, wrap(name)]))
}
