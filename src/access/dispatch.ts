import { refuseIfAny, ServiceError } from '../kernel/errors.js'
import { Fault, isTransient } from '../kernel/faults.js'
import type { Limits } from '../kernel/limits.js'
import { type Dispatch, INPUT_PARTS, type RawInput } from '../kernel/operation.js'
import { Strict } from '../kernel/shapes.js'
import { checkShape, checkStorable } from '../kernel/validation.js'

const NOTHING = Strict({})

/** What a failed render, check or model call means to a caller who is waiting for it. */
export function toServiceError({ kind, message, fullMessage, details }: Fault): ServiceError {
  if (kind === 'limit_exceeded' && details.tooSlow) return new ServiceError('PROCESSING_FAILED', message)
  if (kind === 'limit_exceeded' || kind === 'template_error') {
    return new ServiceError('VALIDATION_FAILED', message, { details: [{ path: '', message }] })
  }
  const retryable = isTransient(kind) || kind === 'validation_error'
  return new ServiceError(kind === 'timeout' ? 'TIMEOUT' : 'EXTERNAL_SERVICE_ERROR', fullMessage, { retryable })
}

/** The one way in: every transport hands its requests to this. */
export function createDispatch(limits: Limits, trustsModels: boolean): Dispatch {
  return async (operation, sent, call) => {
    // First, because the schemas recurse as deep as the body does.
    refuseIfAny(checkStorable(sent.body, limits))
    const input: RawInput = Object.fromEntries(
      INPUT_PARTS.map((part) => [part, sent[part] === undefined ? {} : sent[part]]),
    )
    refuseIfAny(INPUT_PARTS.flatMap((part) => checkShape(operation[part] ?? NOTHING, input[part])))
    try {
      const barred = call.isFromModel && !trustsModels && (await operation.needsTrust?.(input))
      if (barred)
        throw new ServiceError(
          'FORBIDDEN',
          `Over MCP a model may not ${barred}. Ask the user to do it, or to set \`mcp.trusted\`.`,
        )
      return await operation.handle(input, call)
    } catch (error) {
      throw error instanceof Fault ? toServiceError(error) : error
    }
  }
}
