import Type, { type Static } from 'typebox'
import { ModelId, Share, Strict } from '../../kernel/shapes.js'
import { renderAttachments } from '../../models/attachments.js'
import { CALLER } from '../../models/directory.js'
import { Attachments } from '../../models/options.js'
import { Renderer } from '../../text/liquid/render.js'
import { normalizeJson } from '../../text/plain.js'
import { inspectOverContent } from '../content-templates.js'
import { judgeMessages } from '../judge.js'
import { requirementType } from './requirement-type.js'

const Criteria = Strict({
  rubric: Type.String({ minLength: 1, description: 'What the judge looks for: a template over `metadata`.' }),
  attachments: Type.Optional(Attachments),
  model: Type.Optional(ModelId),
  minScore: Type.Optional(Share),
})
export type JudgeCriteria = Static<typeof Criteria>

export const llmJudge = requirementType({
  type: 'llm_judge',
  isScored: false,
  criteria: Criteria,

  *inspect({ rubric, attachments, model }) {
    yield* inspectOverContent('template', attachments, '/attachments', ['metadata'])
    yield* inspectOverContent('template', rubric, '/rubric', ['metadata'])
    if (model === CALLER)
      yield { path: '/model', message: 'A judge cannot be the `caller`, who would be judging their own answer.' }
  },

  check({ rubric, attachments = [], minScore = 0.7 }, { text, metadata }, { limits }) {
    const renderer = new Renderer({ metadata }, limits)
    const files = renderAttachments(renderer, normalizeJson(attachments), limits)
    return { messages: judgeMessages(renderer.text(rubric.normalize('NFC')), text, files), minScore }
  },
})
