import { linkGate } from '../gates/link.js'
import type { GateDefinition, GateUse } from '../gates/schema.js'
import { describeProblem } from '../kernel/errors.js'
import { canonicalJson } from '../kernel/json.js'
import { quote } from '../kernel/wording.js'
import type { Linker } from './linker.js'
import type { GateCheck } from './program.js'
import type { ReadCollector } from './reads.js'

export function linkGateUse(
  linker: Linker,
  { gateId, ...templates }: GateUse & Pick<GateCheck, 'passThreshold'>,
  path: string,
  resolved = linker.resolved,
): GateCheck[] {
  const found = linker.find<GateDefinition>('gate', gateId, path, resolved)
  if (!found || !linker.linkage.isGated) return []
  const { gate, missing } = linkGate(found, resolved, linker.linkage)
  for (const problem of missing)
    linker.report('missing', { path, message: `In the gate ${quote(gate.id)} at ${describeProblem(problem)}` })
  return [{ gate, ...templates }]
}

/** The gates that judge a step's result: those of its registered prompt, and then its own. */
export function linkResultGates(
  { linker, reads, path }: { linker: Linker; reads: ReadCollector; path: string },
  own: GateUse[],
  promptGates: GateUse[],
): GateCheck[] {
  reads.shadow(['result'])
  const configPath = `${path}/config`
  const written = new Set(own.map(canonicalJson))
  const borrowed = promptGates.filter((use) => !written.has(canonicalJson(use)))
  reads.note(own, `${path}/gates`)
  reads.noteBorrowed(borrowed, configPath)
  return [
    ...borrowed.flatMap((use) => linkGateUse(linker, use, configPath)),
    ...own.flatMap((use, index) => linkGateUse(linker, use, `${path}/gates/${index}`)),
  ]
}
