import type { Static, TObject } from 'typebox'
import type { Mention } from '../../definitions/references.js'
import type { ServiceForm } from '../../executions/steps/http-request.js'
import type { Problem } from '../../kernel/errors.js'
import type { JsonObject } from '../../kernel/json.js'
import type { Limits } from '../../kernel/limits.js'
import type { Message } from '../../kernel/shapes.js'
import type { ServiceRequest } from '../../tools/services.js'
import type { Subject } from '../subject.js'

export interface Finding {
  passed: boolean
  /** From 0 to 1. */
  score: number
  message: string
  /** What to change, with the figures, in words that a model can act on. Given when it did not pass. */
  hint?: string
  details: JsonObject
}

/** What a requirement that only a model can judge gives in place of a finding. */
export interface Question {
  messages: Message[]
  minScore: number
}

/** An outside check's call, and the `expression` that reads its reply, with what that is evaluated over. */
export interface CheckRequest {
  call:
    | (Omit<ServiceRequest, 'idempotencyKey'> & { idempotencyKey?: string })
    | { server: string; tool: string; arguments: JsonObject }
  decidedBy?: { expression: string; context: { content: string; metadata?: JsonObject } }
}

/** What a requirement that the user's own code judges gives in place of a finding. */
export interface Referral {
  request: CheckRequest
}

/** Whom an outside check calls. */
export type Callee = ({ service: string; method: string } | { server: string; tool: string }) & { timeoutMs?: number }

export interface CheckContext {
  /** Of the services that the gate calls. */
  services: Record<string, ServiceForm>
  limits: Limits
  /** The JSON Schema of each response schema that the gate mentions, by reference. */
  schemas: Record<string, JsonObject>
}

export interface RequirementType<Criteria = unknown> {
  type: string
  criteria: TObject
  /** One of the specification's five, which a `weight` or a `passThreshold` makes optional. */
  isScored: boolean
  /** Why the requirement can never pass or checks nothing, with paths that start at its criteria. */
  inspect?(criteria: Criteria): Iterable<Problem>
  mentions?(criteria: Criteria): Mention[]
  /** Only of a type that calls the user's own code. */
  callee?(criteria: Criteria): Callee
  load?(criteria: Criteria): Promise<void>
  /** Whether even short content can take long. */
  canBeSlow?(criteria: Criteria, schemas: CheckContext['schemas']): boolean
  check(criteria: Criteria, subject: Subject, context: CheckContext): Finding | Question | Referral
}

/** Checks the functions against the criteria's schema at compile time. */
export function requirementType<Schema extends TObject>(
  declaration: Omit<RequirementType<Static<Schema>>, 'criteria'> & { criteria: Schema },
): RequirementType {
  return declaration
}

export function pass(message: string, details: JsonObject): Finding {
  return { passed: true, score: 1, message, details }
}

export function fail(score: number, message: string, hint: string, details: JsonObject): Finding {
  return { passed: false, score, message, hint, details }
}
