// Who may do what. Each rule throws its refusal.
import { type Actor, hasRole, reaches } from '../kernel/actor.js'
import { invalid, ServiceError } from '../kernel/errors.js'
import type { Call, Operation, RawInput } from '../kernel/operation.js'
import { quote, quoteAll } from '../kernel/wording.js'

function lacksRole({ name, roles }: Actor, what: string, wanted: string[]): ServiceError {
  const held = roles.length > 0 ? `has ${quoteAll(roles)}` : "has none of Stepgate's roles"
  const message = `${what} takes the role ${wanted.map(quote).join(' or ')}, and ${quote(name)} ${held}.`
  return new ServiceError('INSUFFICIENT_PERMISSIONS', message)
}

function confined({ workflows = [] }: Actor): ServiceError {
  const message = `This key reaches only ${quoteAll(workflows)}, with their executions and tasks.`
  return new ServiceError('FORBIDDEN', message)
}

/** Applies the rules that need no input. They come first, so that a caller who is refused learns nothing about the input. */
export function authorizeCaller({ name, role, workflowsOf }: Operation, actor: Actor): void {
  if (role === 'anyone') return
  const wanted = typeof role === 'string' ? [role] : role
  if (!wanted.some((each) => hasRole(actor, each))) throw lacksRole(actor, name, wanted)
  if (actor.workflows && !workflowsOf) throw confined(actor)
}

/** `input` has passed its schemas. */
export async function authorizeInput(
  operation: Operation,
  input: RawInput,
  { actor, isFromModel }: Call,
  trustsModels: boolean,
): Promise<void> {
  if (actor.workflows && (await operation.workflowsOf?.(input))?.some((id) => !reaches(actor, id)))
    throw confined(actor)
  const beyondReach = (actor.workflows && operation.barredIfConfined?.(input)) ?? []
  if (beyondReach.length > 0) throw invalid(beyondReach, 'FORBIDDEN')
  const { isClosedToModels: isClosed } = operation
  if (isFromModel && (typeof isClosed === 'function' ? isClosed(input) : isClosed))
    throw new ServiceError('FORBIDDEN', `Over MCP a model may not call ${operation.name}. Ask the user to do it.`)
  const barred = isFromModel && !trustsModels && (await operation.needsTrust?.(input))
  if (barred) {
    const message = `Over MCP a model may not ${barred}. Ask the user to do it, or to set \`mcp.trusted\`.`
    throw new ServiceError('FORBIDDEN', message)
  }
  const privilege = hasRole(actor, 'editor') ? undefined : await operation.needsRole?.(input)
  if (privilege && !hasRole(actor, privilege.role)) throw lacksRole(actor, `To ${privilege.action}`, [privilege.role])
}

/** Whether some input of the operation would be allowed. */
export function mayCall(operation: Operation, actor: Actor): boolean {
  try {
    authorizeCaller(operation, actor)
    return true
  } catch {
    return false
  }
}
