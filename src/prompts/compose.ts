import { adaptToFit } from '../envelopes/adapt.js'
import type { Envelope } from '../envelopes/schema.js'
import { Fault } from '../kernel/faults.js'
import type { Job } from '../kernel/job.js'
import type { JsonObject } from '../kernel/json.js'
import type { Limits } from '../kernel/limits.js'
import type { Message, Runtime } from '../kernel/shapes.js'
import { renderAttachments } from '../models/attachments.js'
import { isQuickRender } from '../text/jobs.js'
import { loadFilters, Renderer } from '../text/liquid/render.js'
import { loadTokenizer } from '../text/tokens.js'
import { bindArguments } from './arguments.js'
import { attachToLast, messagesIn } from './given-messages.js'
import type { Argument } from './schema.js'

/** What a model's first messages are made from. */
export interface Wording {
  template?: string
  system?: string
  arguments?: Argument[]
  envelope?: Envelope
  /** Value templates. */
  messages?: unknown
  attachments?: unknown
}

interface Composition {
  wording: Wording
  variables: JsonObject
  runtime?: Runtime
}

const isSystem = ({ role }: Message): boolean => role === 'system'

/** The system's message if there is one, and the user's if there is a prompt or an envelope. */
function ownMessages({ wording, variables, runtime }: Composition, renderer: Renderer, limits: Limits): Message[] {
  const system = renderer.text(wording.system ?? '')
  const prompt = wording.template === undefined ? undefined : renderer.text(wording.template)
  const { envelope } = wording
  if (!envelope) {
    const user: Message[] = prompt === undefined ? [] : [{ role: 'user', content: prompt }]
    return system.trim() ? [{ role: 'system', content: system }, ...user] : user
  }

  // The prompt's own system text follows the envelope's, so that it is placed and counted with it.
  const sections = { system: { content: '' }, ...envelope.sections }
  const filler = new Renderer(prompt === undefined ? variables : { ...variables, prompt }, limits)
  const fill = (content: string, name: string): string =>
    [filler.text(content), name === 'system' && system].filter(Boolean).join('\n\n')
  return adaptToFit({ ...envelope, sections }, runtime, fill).messages
}

function compose({ wording, variables: given, runtime }: Composition, limits: Limits): Message[] {
  const { variables, problems } = bindArguments(wording.arguments ?? [], given)
  if (problems.length > 0) throw new Fault('template_error', problems.map(({ message }) => message).join(' '))
  const renderer = new Renderer(variables, limits)
  const own = ownMessages({ wording, variables, runtime }, renderer, limits)
  if (wording.messages === undefined && wording.attachments === undefined) return own

  const earlier = messagesIn(renderer.value(wording.messages ?? null))
  const files = renderAttachments(renderer, wording.attachments ?? null, limits)
  const messages = attachToLast([...own.filter(isSystem), ...earlier, ...own.filter((each) => !isSystem(each))], files)
  if (!messages.every(isSystem)) return messages
  throw new Fault('template_error', 'There is nothing to answer: `messages` is empty, and there is no `prompt`.')
}

export const composeJob: Job<Composition, Message[]> = {
  module: import.meta.url,
  name: 'Rendering the prompt',
  // The renderer holds its own, shorter limit; fitting megabytes into an envelope takes longer than that.
  timeLimit: 'checkMs',
  isSmall: ({ wording }) => isQuickRender(wording),
  load: ({ wording }) => (wording.envelope ? loadTokenizer() : loadFilters(wording)),
  run: compose,
}
