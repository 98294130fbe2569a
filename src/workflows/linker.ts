import { keyOf, type KindName, notRegistered, type Resolved, type Revision } from '../definitions/references.js'
import { type Problem, under } from '../kernel/errors.js'
import type { JsonObject } from '../kernel/json.js'
import { quote, whyUnconfigured } from '../kernel/wording.js'
import type { ModelDirectory } from '../models/directory.js'
import { inspectSchema } from '../text/inspect-schema.js'
import type { InputUse } from './input-uses.js'
import { BUILT_IN_VARIABLES, type Flow, type Node, type Program } from './program.js'
import type { WorkflowDefinition } from './schema.js'

/** One variant of a suite's run. The workflows that it reaches are linked apart from those of any other. */
export interface Variation {
  resolved: Resolved
  /** In place of every prompt step's. */
  model?: string
  workflow?: Revision<WorkflowDefinition>
}

export interface LinkRequest {
  root: Revision<WorkflowDefinition>
  resolved: Resolved
  /** Its `defaultModel` is for judges that name none. */
  models: ModelDirectory
  /** The names of the configured services and MCP servers. */
  services: string[]
  mcpServers: string[]
  /** Each as `server/tool`. They are given only for a workflow that is about to be stored. */
  destructiveTools?: string[]
  /** For prompt steps that name none. */
  model: string
  /** False under `gateValidation: false`. */
  isGated: boolean
  suite?: NonNullable<Program['suite']> & { variations: Variation[] }
}

export interface LinkProblem extends Problem {
  /** A `fault` refuses the workflow, what is `missing` only its execution, and `advice` nothing. */
  level: 'fault' | 'missing' | 'advice'
  /** The workflow that `path` points into, when that is not the root. */
  workflowId?: string
  /** What is `missing` is a definition, and not a part of the configuration. */
  isUnregistered?: boolean
}

type Reached = Revision<WorkflowDefinition> & { variation?: Variation }

/** What linking one workflow shares with linking those that it calls. */
export interface Linkage extends LinkRequest {
  nodes: Node[]
  /** Every workflow met so far. Its index here is its flow's. */
  workflows: Reached[]
  problems: LinkProblem[]
  /** Each undo and `finally` step, with where it is written. */
  closingSteps: { linker: Linker; node: number; path: string }[]
}

/** Links one workflow, and reports what is wrong with it. */
export class Linker {
  readonly linkage: Linkage
  readonly index: number
  readonly definition: WorkflowDefinition
  readonly flow: Flow
  readonly variation?: Variation
  readonly resolved: Resolved
  readonly inputUses: InputUse[] = []

  constructor(linkage: Linkage, index: number, { id, revision, definition, variation }: Reached) {
    const { inputSchema, budget, concurrency, metadata } = definition
    const plan = { topologicalOrder: [], parallelGroups: [], estimatedDuration: 0 }
    this.linkage = linkage
    this.index = index
    this.definition = definition
    this.variation = variation
    this.resolved = (variation ?? linkage).resolved
    this.flow = {
      id,
      revision,
      places: [],
      finals: [],
      positions: {},
      outputs: {},
      plan,
      inputSchema,
      budget,
      concurrency,
      runtimes: metadata?.runtime,
    }
  }

  report(level: LinkProblem['level'], ...problems: (Problem & Pick<LinkProblem, 'isUnregistered'>)[]): void {
    for (const problem of problems)
      this.linkage.problems.push({ ...problem, level, ...(this.index > 0 && { workflowId: this.flow.id }) })
  }

  refuse(path: string, message: string): void {
    this.report('fault', { path, message })
  }

  inspectSchema(schema: JsonObject, path: string): void {
    for (const problem of under(path, inspectSchema(schema))) this.report(problem.caveat ? 'advice' : 'fault', problem)
  }

  find<Definition>(
    kind: KindName,
    reference: string | undefined,
    path: string,
    resolved = this.resolved,
  ): Revision<Definition> | undefined {
    if (reference === undefined) return undefined
    const found = resolved[keyOf({ kind, reference })]
    if (!found) this.report('missing', { path, message: notRegistered({ kind, reference }), isUnregistered: true })
    return found as Revision<Definition> | undefined
  }

  refuseBuiltInName(name: string | undefined, path: string): void {
    if (name !== undefined && BUILT_IN_VARIABLES.includes(name))
      this.refuse(path, `${quote(name)} is a built-in variable. Choose another name.`)
  }

  /** The number of a child workflow's flow. A child that is new is linked after this workflow. */
  flowOf(reference: string, path: string): number {
    const found = this.find<WorkflowDefinition>('workflow', reference, path)
    return found ? this.reach({ ...found, variation: this.variation }) : -1
  }

  reach(workflow: Reached): number {
    const { workflows } = this.linkage
    const isSame = ({ id, revision, variation }: Reached): boolean =>
      id === workflow.id && revision === workflow.revision && variation === workflow.variation
    const known = workflows.findIndex(isSame)
    return known === -1 ? workflows.push(workflow) - 1 : known
  }

  needServer(server: string, path: string): void {
    const message = whyUnconfigured('MCP server', server, this.linkage.mcpServers)
    if (message) this.report('missing', { path, message })
  }

  add(node: Node): number {
    // A copy, so that nodes of one type share a hidden class, which the spreads that built them do not give.
    return this.linkage.nodes.push(Object.fromEntries(Object.entries(node)) as unknown as Node) - 1
  }
}
