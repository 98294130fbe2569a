import { refuseIfAny, under } from '../kernel/errors.js'
import type { RunJob } from '../kernel/job.js'
import { type JsonObject, mapValues, toText } from '../kernel/json.js'
import { Labels } from '../kernel/shapes.js'
import { checkShape } from '../kernel/validation.js'
import { renderJob } from '../text/jobs.js'
import type { Trigger } from './schema.js'

export interface TriggeredRequest {
  inputs: JsonObject
  labels: Record<string, string>
}

/** What a trigger starts its workflow with. Throws when a template fails, or a label comes out too long. */
export async function renderRequest(
  { inputs = {}, labels = {} }: Trigger,
  variables: JsonObject,
  run: RunJob,
): Promise<TriggeredRequest> {
  const template = { inputs, labels }
  const rendered = (await run(renderJob, { template, variables })) as Record<keyof typeof template, JsonObject>
  const texts = mapValues(rendered.labels, (value) => toText(value))
  refuseIfAny(under('/labels', checkShape(Labels, texts)))
  return { inputs: rendered.inputs, labels: texts }
}
