import { StartupError } from '../kernel/errors.js'
import type { Operation } from '../kernel/operation.js'
import { quote, suggest } from '../kernel/wording.js'

/** The default tools are few enough for a model to read them all. */
const DEFAULT_TOOLS =
  `create_workflow list_workflows get_workflow execute_workflow get_execution pause_execution resume_execution
  cancel_execution list_tasks complete_task register_gate list_gates evaluate_gate create_envelope render_envelope define_schema
  generate_response register_prompt list_prompts`.split(/\s+/)

export function chooseTools(operations: Operation[], names = DEFAULT_TOOLS): Operation[] {
  const possible = operations.filter(({ replies, verify }) => typeof replies !== 'object' && !verify)
  return [...new Set(names)].map((name) => {
    const found = possible.find((operation) => operation.name === name)
    if (found) return found
    const known = possible.map((operation) => operation.name)
    throw new StartupError(`mcp.tools: There is no operation ${quote(name)}.${suggest(name, known)}`)
  })
}
