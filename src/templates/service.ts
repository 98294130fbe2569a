import type { Catalog } from '../definitions/catalog.js'
import { type Clock, isoTime } from '../kernel/clock.js'
import { refuseIfAny, under } from '../kernel/errors.js'
import type { RunJob } from '../kernel/job.js'
import type { JsonObject } from '../kernel/json.js'
import { generateJob } from './jobs.js'
import type { GenerateOptions, ResponseSchema, TemplateResponse } from './schema.js'

export interface TemplateService {
  generate: (reference: string, data: JsonObject, options?: GenerateOptions) => Promise<TemplateResponse>
}

export function createTemplateService(catalog: Catalog, run: RunJob, clock: Clock): TemplateService {
  return {
    async generate(reference, data, options = {}) {
      const { id, revision, definition } = await catalog.open<ResponseSchema>('schema', reference)
      const generation = { schema: { id, revision, definition }, data, options, time: isoTime(clock.now()) }
      const { response, problems } = await run(generateJob, generation)
      if (options.validateResponse ?? true) refuseIfAny(under('/data', problems))
      return response
    },
  }
}
