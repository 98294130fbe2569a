import type { Job } from '../kernel/job.js'
import { type JsonObject, weighsAtMost } from '../kernel/json.js'
import type { Runtime } from '../kernel/shapes.js'
import { isQuickRender } from '../text/jobs.js'
import { Renderer } from '../text/liquid/render.js'
import { loadTokenizer } from '../text/tokens.js'
import { adaptToFit } from './adapt.js'
import { type EnvelopeReview, reviewEnvelope } from './inspect.js'
import type { Adaptation, Envelope } from './schema.js'

export const renderEnvelopeJob: Job<{ envelope: Envelope; runtime?: Runtime; variables: JsonObject }, Adaptation> = {
  module: import.meta.url,
  name: 'Adapting the envelope',
  // The renderer holds its own, shorter limit; counting the tokens of megabytes takes longer than that.
  timeLimit: 'checkMs',
  isSmall: ({ envelope }) => isQuickRender(envelope),
  load: loadTokenizer,
  run({ envelope, runtime, variables }, limits) {
    const renderer = new Renderer(variables, limits)
    return adaptToFit(envelope, runtime, (content) => renderer.text(content))
  },
}

export const reviewEnvelopeJob: Job<Envelope, EnvelopeReview> = {
  module: import.meta.url,
  name: 'Inspecting the envelope',
  timeLimit: 'checkMs',
  isSmall: (envelope) => weighsAtMost(envelope, 8192),
  load: loadTokenizer,
  run: reviewEnvelope,
}
