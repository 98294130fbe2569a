// Links `finally`, and keeps what waits for a person or a signal out of it and out of undos.
import { quote } from '../kernel/wording.js'
import { at } from './graph.js'
import { holdersOf } from './holders.js'
import { linkClosingStep } from './link-step.js'
import type { Linkage, Linker } from './linker.js'
import { lastStepsOf, type PlannedStep } from './plan.js'
import type { Program } from './program.js'

/** Each follows the one before, and the first follows every ordinary step, so that it may read them all. */
export function planFinals(linker: Linker, planned: PlannedStep[]): PlannedStep[] {
  const { finally: steps = [] } = linker.definition
  const ids = new Set(steps.length > 0 ? planned.map(({ step }) => step.id) : [])
  return steps.map((step, index) => {
    const path = `/finally/${index}`
    if (ids.has(step.id)) linker.refuse(`${path}/id`, `The id ${quote(step.id)} is already that of another step.`)
    ids.add(step.id)
    for (const key of ['dependencies', 'join'] as const)
      if (step[key]) linker.refuse(`${path}/${key}`, `\`finally\` steps run in order, and take no \`${key}\`.`)
    return { step, path, dependencies: index === 0 ? lastStepsOf(planned) : [planned.length + index - 1] }
  })
}

export function linkFinals(linker: Linker, finals: PlannedStep[]): void {
  const { flow } = linker
  for (const [index, { step, path }] of finals.entries()) {
    const position = at(flow.finals, index)
    linker.refuseBuiltInName(step.output, `${path}/output`)
    at(flow.places, position).node = linkClosingStep({ linker, position, path, localNames: [] }, step, 'outcome')
  }
}

export function refuseAttended(program: Program, { closingSteps }: Linkage): void {
  const attended = holdersOf(program, ({ traits }) => traits.isAttended === true, { isThroughTools: true })
  for (const { linker, node, path } of closingSteps) {
    if (!attended.has(node)) continue
    const { traits, guards } = at(program.nodes, node)
    const subject = traits.isAttended ? 'This step' : guards ? 'One of its tools' : 'A step inside it'
    linker.refuse(path, `${subject} waits for a person or a signal, which nothing in \`undo\` or \`finally\` may.`)
  }
}
