import type { Problem } from '../kernel/errors.js'
import type { Job } from '../kernel/job.js'
import type { Path } from '../kernel/json.js'
import { checkStorable } from '../kernel/validation.js'
import { readYaml, type Slip } from './yaml.js'

export const readYamlJob: Job<
  { text: string; verbatim: Path[] },
  { value?: unknown; slips: Slip[]; problems: Problem[] }
> = {
  module: import.meta.url,
  name: 'Reading the YAML',
  timeLimit: 'checkMs',
  // Merges are copied each time they are used, so a short text with them can still be a lot of work.
  isSmall: ({ text }) => text.length <= 8192 && !text.includes('<<'),
  run({ text, verbatim }, limits) {
    const { value, slips } = readYaml(text, verbatim, limits)
    const problems = checkStorable(value, limits)
    if (slips.length > 0 || problems.length > 0) return { slips, problems }
    // By way of JSON, so that the uses of one anchor are not one shared object.
    return { value: JSON.parse(JSON.stringify(value ?? {})) as unknown, slips, problems }
  },
}
