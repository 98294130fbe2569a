import type { Catalog } from '../definitions/catalog.js'
import { refuseIfAny, under } from '../kernel/errors.js'
import type { RunJob } from '../kernel/job.js'
import type { JsonObject } from '../kernel/json.js'
import type { Runtime } from '../kernel/shapes.js'
import { renderEnvelopeJob, reviewEnvelopeJob } from './jobs.js'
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

  /** For an envelope that is not stored. */
  async renderUnsaved(envelope: Envelope, variables: JsonObject, runtime?: Runtime): Promise<Adaptation> {
    refuseIfAny(under('/envelope', (await this.#run(reviewEnvelopeJob, envelope)).problems))
    return this.#run(renderEnvelopeJob, { envelope, runtime, variables })
  }
}
