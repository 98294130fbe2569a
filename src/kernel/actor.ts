import type { Static } from 'typebox'
import { Choice, type Runtime } from './shapes.js'

export const ROLES = ['viewer', 'approver', 'runner', 'editor', 'admin'] as const
export const Role = Choice(ROLES)
export type Role = Static<typeof Role>

/** Whose rights each role has besides its own. */
const INCLUDED: Record<Role, Role[]> = {
  viewer: [],
  approver: ['viewer'],
  runner: ['viewer'],
  editor: ['viewer', 'approver', 'runner'],
  admin: ['viewer', 'approver', 'runner', 'editor'],
}

export interface Actor {
  name: string
  /** Tells apart two credentials of one name. Rate limits and idempotency keys go by it. */
  credentialId: string
  /** A token or a gateway may give several, or none. */
  roles: Role[]
  /** The only runtime that it may use. */
  runtime?: Runtime
  /** The only workflows that it may reach. */
  workflows?: string[]
  expiresAt?: number
}

/** Every caller, where no credentials are checked. */
export const ANONYMOUS: Actor = { name: 'anonymous', credentialId: 'anonymous', roles: ['admin'] }
/** A caller who has not shown a valid credential. */
export const UNIDENTIFIED: Actor = { ...ANONYMOUS, roles: [] }

export function hasRole({ roles }: Actor, wanted: Role): boolean {
  return roles.some((role) => role === wanted || INCLUDED[role].includes(wanted))
}

export function reaches({ workflows }: Actor, workflowId: string | undefined): boolean {
  return !workflows || (workflowId !== undefined && workflows.includes(workflowId))
}

/** The workflows that a list may show the actor, given the one that it asked for. Undefined means all. */
export function workflowsToList(actor: Actor, asked: string | undefined): string[] | undefined {
  return asked === undefined ? actor.workflows : [asked].filter((id) => reaches(actor, id))
}
