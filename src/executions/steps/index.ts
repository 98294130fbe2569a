import type { TObject } from 'typebox'
import type { JsonObject } from '../../kernel/json.js'
import { suiteCase } from './case.js'
import { check } from './check.js'
import { guardedCall } from './guarded-call.js'
import * as listed from './list.js'
import { judge } from './prompt.js'
import { result } from './result.js'
import type { NodeType, StepType } from './step-type.js'
import { toolCall } from './tool-call.js'

export type ListedType = (typeof listed)[keyof typeof listed]
export type AnyNodeType =
  ListedType | typeof judge | typeof check | typeof toolCall | typeof guardedCall | typeof result | typeof suiteCase

/** A step type without its own config and node types, for the code that treats all steps alike. */
type Untyped = StepType<string, () => TObject, JsonObject>

export const STEP_TYPES = Object.values(listed) as unknown as Untyped[]

const BY_NAME = new Map<string, unknown>(
  [...STEP_TYPES, judge, check, toolCall, guardedCall, result, suiteCase].map((each) => [each.type, each]),
)

export function nodeTypeOf({ type }: { type: AnyNodeType['type'] }): NodeType {
  return BY_NAME.get(type) as NodeType
}

export function stepTypeOf({ type }: { type: ListedType['type'] }): Untyped {
  return BY_NAME.get(type) as Untyped
}
