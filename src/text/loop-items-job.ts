import type { Job } from '../kernel/job.js'
import { renderJob } from './jobs.js'
import { Renderer } from './liquid/render.js'

/** Renders a loop's `items`. Too many are only counted, and so need no thread and no copy. */
export const loopItemsJob: Job<Parameters<typeof renderJob.run>[0], ReturnType<Renderer['list']>> = {
  ...renderJob,
  module: import.meta.url,
  run: ({ template, variables }, limits) => new Renderer(variables, limits).list(template, limits.loopItems),
}
