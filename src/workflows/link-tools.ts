// Links a prompt step's `tools`. Each object among them becomes a guard: a node of its own, for the calls that it covers.
import type { Guard } from '../executions/steps/guarded-call.js'
import { toGateUse } from '../gates/schema.js'
import type { JsonObject } from '../kernel/json.js'
import { quote, quoteAll } from '../kernel/wording.js'
import { serverOf } from '../tools/toolbox.js'
import { linkGateUse } from './link-gates.js'
import type { Linker } from './linker.js'
import type { Common } from './program.js'
import type { ReadCollector } from './reads.js'
import type { GuardedTool, ToolEntry } from './tool-entries.js'

export type LinkedGuard = Guard & Pick<Common, 'gates' | 'when'>

interface ToolsSite {
  linker: Linker
  reads: ReadCollector
  /** A JSON pointer to the list. */
  path: string
  /** The step's own variables. */
  inputs?: JsonObject
}

const asObject = (entry: ToolEntry): GuardedTool => (typeof entry === 'string' ? { tool: entry } : entry)

/** Refuses an entry with no clear subject, and two for one tool, since the guard of one would be passed over. */
function refuseUnclear(entries: ToolEntry[], { linker, path }: ToolsSite): void {
  const earlier = new Map<string, ToolEntry>()
  for (const [index, entry] of entries.entries()) {
    const { tool, workflowId } = asObject(entry)
    if ((tool === undefined) === (workflowId === undefined)) {
      linker.refuse(`${path}/${index}`, 'Give either `tool` or `workflowId`.')
      continue
    }
    const subject = tool === undefined ? `The workflow ${JSON.stringify(workflowId)}` : JSON.stringify(tool)
    const twin = earlier.get(subject)
    if (twin !== undefined && (typeof twin !== 'string' || typeof entry !== 'string'))
      linker.refuse(`${path}/${index}`, `${subject} is listed twice. Give it one entry.`)
    earlier.set(subject, entry)
  }
}

function warnOfDestructive(entries: ToolEntry[], { linker, path }: ToolsSite): void {
  const { destructiveTools = [] } = linker.linkage
  const named = new Set(entries.map((entry) => asObject(entry).tool))
  for (const [index, entry] of entries.entries()) {
    const { tool, gates = [], approval } = asObject(entry)
    if (approval || gates.length > 0) continue
    const exposed = destructiveTools.filter((each) => (named.has(each) ? each : serverOf(each)) === tool)
    if (exposed.length === 0) continue
    const message = `The model may call ${quoteAll(exposed)} with no gate and no approval, though the server says that this may destroy data (\`destructiveHint\`).`
    linker.report('advice', { path: `${path}/${index}`, message })
  }
}

function linkLent(workflowId: string, linker: Linker, path: string): Pick<Guard, 'child' | 'lent'> {
  const child = linker.flowOf(workflowId, path)
  const { id = workflowId, tool, description } = linker.linkage.workflows[child]?.definition ?? {}
  const lent = {
    name: tool?.name ?? id,
    description: tool?.description ?? description ?? `Runs the workflow ${quote(id)}.`,
  }
  return { child, lent }
}

function linkGuard(entry: GuardedTool, { linker, reads, path, inputs }: ToolsSite): LinkedGuard {
  const { tool, workflowId, arguments: fixed, gates = [], metadata } = entry
  const { when: condition, ...approval } = typeof entry.approval === 'object' ? entry.approval : {}
  const uses = gates.map(toGateUse)
  reads.note(fixed, `${path}/arguments`)
  reads.whileHiding(['arguments'], () => {
    reads.need('arguments')
    reads.note({ metadata, gates: uses, approval: { message: approval.message } }, path)
    reads.note(condition, `${path}/approval/when`, 'condition')
  })
  return {
    ...(workflowId === undefined ? { tool } : linkLent(workflowId, linker, `${path}/workflowId`)),
    fixed,
    inputs,
    gates: uses.flatMap((use, index) =>
      linkGateUse(linker, { content: '{{ arguments }}', metadata, ...use }, `${path}/gates/${index}`),
    ),
    approval: entry.approval ? approval : undefined,
    when: condition === undefined ? undefined : { condition, ownInputs: Object.keys(inputs ?? {}) },
  }
}

/** `tools` are the MCP servers and tools that the entries name, guarded or not. */
export function linkTools(entries: ToolEntry[], site: ToolsSite): { tools: string[]; guarded: LinkedGuard[] } {
  const { linker, path } = site
  const tools = entries.flatMap((entry) => asObject(entry).tool ?? [])
  for (const tool of tools) linker.needServer(serverOf(tool), path)
  refuseUnclear(entries, site)
  warnOfDestructive(entries, site)
  const guarded = entries.flatMap((entry, index) =>
    typeof entry === 'string' ? [] : linkGuard(entry, { ...site, path: `${path}/${index}` }),
  )
  return { tools, guarded }
}
