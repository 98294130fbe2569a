import type { Catalog } from '../definitions/catalog.js'
import { type Clock, isoTime } from '../kernel/clock.js'
import { refuseIfAny, under } from '../kernel/errors.js'
import type { RunJob } from '../kernel/job.js'
import type { JsonObject } from '../kernel/json.js'
import { generateJob } from './jobs.js'
import type { GenerateOptions, ResponseSchema, TemplateResponse } from './schema.js'

export class TemplateService {
  readonly #catalog: Catalog
  readonly #run: RunJob
  readonly #clock: Clock

  constructor(catalog: Catalog, run: RunJob, clock: Clock) {
    this.#catalog = catalog
    this.#run = run
    this.#clock = clock
  }

  async generate(reference: string, data: JsonObject, options: GenerateOptions = {}): Promise<TemplateResponse> {
    const { id, revision, definition } = await this.#catalog.open<ResponseSchema>('schema', reference)
    const generation = { schema: { id, revision, definition }, data, options, time: isoTime(this.#clock.now()) }
    const { response, problems } = await this.#run(generateJob, generation)
    if (options.validateResponse ?? true) refuseIfAny(under('/data', problems))
    return response
  }
}
