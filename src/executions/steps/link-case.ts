// The workflow that runs a suite, and the linking of its one kind of step.
import type { PromptDefinition } from '../../prompts/schema.js'
import { at } from '../../workflows/graph.js'
import { linkGateUse } from '../../workflows/link-gates.js'
import type { Settings, Site } from '../../workflows/link-step.js'
import type { WorkflowDefinition } from '../../workflows/schema.js'
import type { CaseTarget } from './case.js'

const CASES_AT_ONCE = 16
const JUDGED = { content: '{{ judged.content }}', metadata: '{{ judged.metadata }}' }

/** The variants run side by side, so that a run which is cut short has still compared some cases. */
export function workflowOfSuite(id: string, variantCount: number, tries: number): WorkflowDefinition {
  const steps = Array.from({ length: variantCount }, (_, variant) => ({
    id: `variant-${variant + 1}`,
    type: 'for_each' as const,
    dependencies: [],
    config: {
      items: `{{ (1..${tries}) }}`,
      step: { type: 'case', config: { variant } },
      concurrency: CASES_AT_ONCE,
      maxFailures: tries,
    },
  }))
  return { id, steps, result: null }
}

export function linkCase(variant: number, { linker, reads, path }: Site): CaseTarget & Settings {
  if (!linker.linkage.suite) throw new Error('A case is linked outside a suite')
  const { definition: suite, variations } = linker.linkage.suite
  const variation = at(variations, variant)
  const { workflow, resolved } = variation
  for (const name of ['index', 'judged']) reads.need(name)
  const prompt = linker.find<PromptDefinition>('prompt', suite.promptId, path, resolved)
  return {
    child: workflow && linker.reach({ ...workflow, variation }),
    arguments: prompt?.definition.arguments,
    // The suite's own gates are the same for every variant, or they would not be compared by one measure.
    gates: suite.gateId
      ? linkGateUse(linker, { gateId: suite.gateId, ...JUDGED }, path, resolved)
      : (suite.gates ?? []).flatMap((gateId) => linkGateUse(linker, { gateId, ...JUDGED }, path)),
  }
}
