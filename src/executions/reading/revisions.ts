import { type KindName, parseKey, parseReference } from '../../definitions/references.js'
import { own } from '../../kernel/json.js'
import { at } from '../../workflows/graph.js'
import type { Scope, State } from '../core/state.js'
import type { Variant } from '../core/stored.js'
import type { Execution } from '../schema.js'

/** Of a definition that is used at several revisions, the newest is shown, but the root's workflow is shown as it runs. */
export function describeRevisions({ workflow, pins }: Pick<Variant, 'workflow' | 'pins'>): Execution['revisions'] {
  const found: Record<KindName, Record<string, number>> = {
    workflow: {},
    prompt: {},
    gate: {},
    envelope: {},
    schema: {},
    suite: {},
  }
  for (const [key, revision] of Object.entries(pins)) {
    const { kind, reference } = parseKey(key)
    const { id } = parseReference(reference)
    found[kind][id] = Math.max(own(found[kind], id) ?? 0, revision)
  }
  // The workflow that is made to execute a prompt is not registered, and has the prompt's revision.
  if (workflow?.prompt) found.prompt[workflow.prompt.id] = workflow.revision
  else if (workflow && !workflow.definition) found.workflow[workflow.id] = workflow.revision
  return {
    workflows: found.workflow,
    prompts: found.prompt,
    gates: found.gate,
    envelopes: found.envelope,
    schemas: found.schema,
  }
}

/** In a suite's run, an execution goes by its variant's. */
export function revisionsOf({ setup, program }: State, { path }: Scope): Execution['revisions'] {
  const position = at(program.flows, 0).positions[path.split('/')[1] ?? '']
  return describeRevisions((position !== undefined && setup.suite?.variants[position]) || setup)
}
