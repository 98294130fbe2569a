import type { Node } from '../../workflows/program.js'
import type { StepRules } from '../core/decision.js'
import { approval } from './approval.js'
import { call } from './call.js'
import { forEach } from './for-each.js'
import { gate } from './gate.js'
import { prompt } from './prompt.js'
import { repeat } from './repeat.js'
import { result } from './result.js'
import { signal } from './signal.js'
import { transform } from './transform.js'
import { wait } from './wait.js'
import { workflow } from './workflow.js'

const RULES: Record<Node['type'], StepRules> = {
  prompt,
  gate,
  transform,
  tool: call,
  http: call,
  approval,
  signal,
  wait,
  workflow,
  for_each: forEach,
  repeat,
  judge: prompt,
  tool_call: call,
  result,
}

export function rulesOf({ type }: Node): StepRules {
  return RULES[type]
}
