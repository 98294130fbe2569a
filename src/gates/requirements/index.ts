import { contentLength } from './content-length.js'
import { count } from './count.js'
import { custom } from './custom.js'
import { forbiddenTerms } from './forbidden-terms.js'
import { formatValidation } from './format-validation.js'
import { grounded } from './grounded.js'
import { jsonSchema } from './json-schema.js'
import { keywordPresence } from './keyword-presence.js'
import { language } from './language.js'
import { llmJudge } from './llm-judge.js'
import { http, tool } from './outside.js'
import { pattern } from './pattern.js'
import type { RequirementType } from './requirement-type.js'
import { sectionValidation } from './section-validation.js'
import { sensitiveData } from './sensitive-data.js'

export const REQUIREMENT_TYPES: RequirementType[] = [
  contentLength,
  keywordPresence,
  formatValidation,
  sectionValidation,
  custom,
  pattern,
  forbiddenTerms,
  count,
  language,
  jsonSchema,
  sensitiveData,
  grounded,
  llmJudge,
  http,
  tool,
]

export function typeOf(requirement: { type: string }): RequirementType {
  const found = REQUIREMENT_TYPES.find(({ type }) => type === requirement.type)
  if (!found) throw new Error(`Unknown requirement type ${requirement.type}`)
  return found
}
