// Short forms for definitions, and for what became of an execution.
import type { Execution } from '#src/executions/schema.js'
import { mapValues } from '#src/kernel/json.js'
import type { Json } from './api.js'
import type { Actor } from './world.js'

/** With the id '', a step for inside a loop. `needs` is short for `dependencies`. */
export function stepOf(type: string, id: string, config: Json = {}, { needs, ...more }: Json = {}): Json {
  return { ...(id && { id }), type, config, ...(needs !== undefined && { dependencies: needs }), ...more }
}

export const value = (id: string, template: unknown, more?: Json): Json =>
  stepOf('transform', id, { value: template }, more)
export const approve = (id: string, more?: Json, config?: Json): Json => stepOf('approval', id, config, more)
export const check = (id: string, gateId: string, more?: Json, config?: Json): Json =>
  stepOf('gate', id, { gateId, ...config }, more)
export const child = (id: string, workflowId: string, inputs?: Json, more?: Json): Json =>
  stepOf('workflow', id, { workflowId, inputs }, more)
export const loopOver = (id: string, items: unknown, step: Json, config?: Json): Json =>
  stepOf('for_each', id, { items, step, ...config })

export function ask(id: string, actor: Actor, prompt: string, more?: Json, config?: Json): Json {
  return stepOf('prompt', id, { model: actor.model, prompt, ...config }, more)
}

export function call(id: string, actor: Actor, more?: Json, config?: Json): Json {
  return stepOf('http', id, { service: 'shop', method: 'POST', path: actor.path, ...config }, more)
}

/** An `undo` that deletes what has the result's `id`. */
export function undoneAt(actor: Actor): Json {
  return { type: 'http', config: { service: 'shop', method: 'DELETE', path: `${actor.path}/{{ result.id }}` } }
}

export const requirement = (type: string, criteria: Json, more?: Json): Json => ({ type, criteria, ...more })
export const says = (word: string): Json => requirement('keyword_presence', { keywords: [word] })

export const YES = { decision: 'approve' }
export const NO = { decision: 'reject' }

export const resultsOf = ({ stepResults }: Execution): Json => mapValues(stepResults, ({ result }) => result)
export const statusesOf = ({ stepResults }: Execution): Json => mapValues(stepResults, ({ status }) => status)

/** Its status, and for a failure the kind, the step and the message. */
export function endOf({ status, error }: Execution): string {
  return error ? `${status} ${error.kind} at ${error.stepId}: ${error.message}` : status
}
