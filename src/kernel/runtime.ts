import Type, { type Static } from 'typebox'
import type { Actor } from './actor.js'
import { ServiceError } from './errors.js'
import type { Call } from './operation.js'
import { Runtime, Strict } from './shapes.js'

export const RUNTIME_HEADER = { 'x-runtime': Type.Optional(Runtime) }
export const RuntimeHeader = Strict(RUNTIME_HEADER)

export function refuseOtherRuntime({ runtime: bound }: Actor, runtime: Runtime | undefined): void {
  if (bound && runtime && runtime !== bound)
    throw new ServiceError('FORBIDDEN', `This key is bound to the runtime "${bound}", and cannot use "${runtime}".`)
}

/** Undefined when nothing names one: an envelope's own then counts, and last of all `server`. */
export function runtimeOf(
  asked: Runtime | undefined,
  headers: Static<typeof RuntimeHeader>,
  { actor, isFromModel }: Call,
): Runtime | undefined {
  const named = asked ?? headers['x-runtime']
  refuseOtherRuntime(actor, named)
  return named ?? actor.runtime ?? (isFromModel ? 'desktop' : undefined)
}
