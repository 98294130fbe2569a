import Type, { type Static } from 'typebox'
import { Runtime, Strict } from './shapes.js'

export const RUNTIME_HEADER = { 'x-runtime': Type.Optional(Runtime) }
export const RuntimeHeader = Strict(RUNTIME_HEADER)

/** Undefined when the request names none: an envelope's own then counts, and last of all `server`. */
export function runtimeOf(asked: Runtime | undefined, headers: Static<typeof RuntimeHeader>): Runtime | undefined {
  return asked ?? headers['x-runtime']
}
