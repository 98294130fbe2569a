import type { Catalog } from '../definitions/catalog.js'
import type { RunJob } from '../kernel/job.js'
import type { JsonObject } from '../kernel/json.js'
import type { Runtime } from '../kernel/shapes.js'
import { renderEnvelopeJob } from './jobs.js'
import type { Adaptation, Envelope } from './schema.js'

export class EnvelopeService {
  readonly #catalog: Catalog
  readonly #run: RunJob

  constructor(catalog: Catalog, run: RunJob) {
    this.#catalog = catalog
    this.#run = run
  }

  async render(reference: string, variables: JsonObject, runtime?: Runtime): Promise<Adaptation> {
    const { definition: envelope } = await this.#catalog.open<Envelope>('envelope', reference)
    return this.#run(renderEnvelopeJob, { envelope, runtime, variables })
  }
}
