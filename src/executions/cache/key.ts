// What makes two requests the same to the cache.
import { digest } from '../../kernel/ids.js'
import { canonicalJson, isObject, type JsonObject } from '../../kernel/json.js'
import type { Message } from '../../kernel/shapes.js'
import { optionsIn } from '../../models/options.js'
import { inspect } from '../../text/liquid/inspect.js'
import { at } from '../../workflows/graph.js'
import type { NodeOf } from '../../workflows/program.js'
import type { Preparation } from '../steps/step-type.js'

type Rendering = Pick<Preparation, 'render' | 'variables' | 'program'>

/** Stops at a name such as `size`, which Liquid works out from the value before it. */
function valueRead(variables: JsonObject, read: string[]): unknown {
  let value: unknown = variables
  for (const name of read) {
    if (typeof value !== 'object' || value === null || !Object.hasOwn(value, name))
      return value === variables ? null : value
    value = (value as JsonObject)[name]
  }
  return value
}

/** A template that reads `result` cannot be rendered before there is one. It counts by its text and all else that it reads. */
async function viewOf(template: unknown, rendering: Rendering): Promise<unknown> {
  if (template === undefined) return null
  const reads = inspect('template', template, '').uses.map(({ read }) => read)
  if (reads.every(([name]) => name !== undefined && name !== 'result'))
    return { rendered: await rendering.render(template) }
  if (isObject(template))
    return Promise.all(Object.entries(template).map(async ([name, part]) => [name, await viewOf(part, rendering)]))
  const others = reads.filter(([name]) => name !== 'result')
  return { template, values: others.map((read) => valueRead(rendering.variables, read)) }
}

/** `messages` hold the history and the attachments. */
export async function cacheKeyOf(node: NodeOf<'prompt'>, messages: Message[], rendering: Rendering): Promise<string> {
  const { models, jsonSchema } = node
  const gates = await Promise.all(
    node.gates.map(async ({ gate: { id, revision, judges, schemas }, content, metadata }) => [
      { id, revision, judges, schemas },
      await viewOf(content, rendering),
      await viewOf(metadata, rendering),
    ]),
  )
  const workflowId = at(rendering.program.flows, node.flow).id
  const options = optionsIn(node)
  // A model fills a schema's properties in their order, so that order counts.
  return digest(canonicalJson([workflowId, models, messages, options, JSON.stringify(jsonSchema), gates]))
}
