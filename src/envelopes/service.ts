import type { Catalog } from '../definitions/catalog.js'
import type { RunJob } from '../kernel/job.js'
import type { JsonObject } from '../kernel/json.js'
import type { Runtime } from '../kernel/shapes.js'
import { renderEnvelopeJob } from './jobs.js'
import type { Adaptation, Envelope } from './schema.js'

export interface EnvelopeService {
  render: (reference: string, variables: JsonObject, runtime?: Runtime) => Promise<Adaptation>
}

export function createEnvelopeService(catalog: Catalog, run: RunJob): EnvelopeService {
  return {
    async render(reference, variables, runtime) {
      const { definition: envelope } = await catalog.open<Envelope>('envelope', reference)
      return run(renderEnvelopeJob, { envelope, runtime, variables })
    },
  }
}
