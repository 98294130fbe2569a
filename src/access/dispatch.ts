import { refuseIfAny, ServiceError } from '../kernel/errors.js'
import { Fault, isTransient } from '../kernel/faults.js'
import { type JsonObject, toText } from '../kernel/json.js'
import type { Limits } from '../kernel/limits.js'
import {
  type Call,
  type Dispatch,
  INPUT_PARTS,
  isReadOnly,
  type Operation,
  type RawInput,
} from '../kernel/operation.js'
import { Strict } from '../kernel/shapes.js'
import { checkShape, checkStorable } from '../kernel/validation.js'
import type { Audit, AuditedCall } from './audit.js'
import { authorizeCaller, authorizeInput } from './authorize.js'

const NOTHING = Strict({})

/** What a failed render, check or model call means to a caller who is waiting for it. */
function refusalFor({ kind, message, fullMessage, details }: Fault): ServiceError {
  if (kind === 'limit_exceeded' && details.tooSlow) return new ServiceError('PROCESSING_FAILED', message)
  if (kind === 'limit_exceeded' || kind === 'template_error') {
    return new ServiceError('VALIDATION_FAILED', message, { details: [{ path: '', message }] })
  }
  const retryable = isTransient(kind) || kind === 'validation_error'
  return new ServiceError(kind === 'timeout' ? 'TIMEOUT' : 'EXTERNAL_SERVICE_ERROR', fullMessage, {
    retryable,
    retryAfterMs: details.retryAfterMs,
  })
}

interface Dependencies {
  limits: Limits
  trustsModels: boolean
  audit: Audit
  /** Throws a 503 while the process can take no more work. */
  refuseIfOverloaded: () => void
}

function checked(operation: Operation, sent: RawInput, limits: Limits): RawInput {
  // The depth is checked first, because the schemas recurse as deep as the body does.
  refuseIfAny(checkStorable(sent.body, limits))
  const { params = {}, query = {}, headers = {}, body = {} } = sent
  const input = { params, query, headers, body }
  refuseIfAny(INPUT_PARTS.flatMap((part) => checkShape(operation[part] ?? NOTHING, input[part])))
  return input
}

function auditedCallOf({ name, path, targetOf }: Operation, sent: RawInput, { actor }: Call): AuditedCall {
  const params = (sent.params ?? {}) as JsonObject
  const target = targetOf?.(sent) ?? path.replace(/\{(\w+)\}/g, (_whole, key: string) => toText(params[key]))
  return { actor: actor.name, operation: name, target }
}

function explainFault(error: unknown): never {
  throw error instanceof Fault ? refusalFor(error) : error
}

/** The one way in: every transport hands its requests to this. It authorises, validates, handles and audits. */
export function createDispatch({ limits, trustsModels, audit, refuseIfOverloaded }: Dependencies): Dispatch {
  async function admit(operation: Operation, sent: RawInput, call: Call): Promise<RawInput> {
    try {
      authorizeCaller(operation, call.actor)
      if (operation.method !== 'GET' && !operation.isUrgent) refuseIfOverloaded()
      const input = checked(operation, sent, limits)
      await authorizeInput(operation, input, call, trustsModels)
      return input
    } catch (error) {
      if (isDenial(error)) await audit.refusal(auditedCallOf(operation, sent, call), error)
      return explainFault(error)
    }
  }

  return async (operation, sent, call) => {
    const input = await admit(operation, sent, call)
    if (!isReadOnly(operation) || operation.mayChange?.(input)) {
      return audit.change(auditedCallOf(operation, input, call), (note) => {
        call.audit = note
        return operation.handle(input, call).catch(explainFault)
      })
    }
    return operation.handle(input, call).catch(async (error: unknown) => {
      if (isDenial(error)) await audit.refusal(auditedCallOf(operation, input, call), error)
      return explainFault(error)
    })
  }
}

function isDenial(error: unknown): error is ServiceError {
  return error instanceof ServiceError && error.status === 403
}
