// Whether a prompt fits its model's context window. Our count only estimates the model's, so each test leaves slack.
import { Fault } from '../kernel/faults.js'
import type { RunJob } from '../kernel/job.js'
import type { Message } from '../kernel/shapes.js'
import { quote } from '../kernel/wording.js'
import type { Completion, ModelRequest } from './call.js'
import { countQuestion } from './counting.js'
import type { Question } from './wire.js'

interface Slack {
  /** Text with no more characters than this for each token is taken to fit, and is not counted. */
  characters: number
  /** How many of our tokens may go to one of the model's. Up to twice this in other scripts, where tokenizers differ more. */
  tokens: number
}

const FAR_OVER: Slack = { characters: 3, tokens: 1.5 }
/** Prose has four or five characters to a token, and Ollama cuts a prompt to half of its window. */
const CUT: Slack = { characters: 6, tokens: 2 }
/** No server has a smaller window, so a lower count is a placeholder, or what a cache left over. */
const SMALLEST_WINDOW = 1000
/** Text is counted only as far as it could matter, which bounds the work by the window. */
const MOST_CHARACTERS_PER_TOKEN = 32

const lengthOf = (texts: string[]): number => texts.reduce((sum, text) => sum + text.length, 0)
const textsOf = (messages: Message[]): string[] => messages.map(({ content }) => content)

/** Some tokenizers take a run of whitespace, or of one character, as a single token. */
function withoutRuns(text: string): string {
  return text.replace(/\s{2,}/g, ' ').replace(/(.)\1{3,255}/g, '$1')
}

async function takesMoreThan(most: number, slack: Slack, question: Question, run: RunJob): Promise<boolean> {
  const { jsonSchema, tools = [] } = question
  const fixedLength = JSON.stringify([jsonSchema, ...tools]).length
  const isShort = (messages: Message[]): boolean =>
    lengthOf(textsOf(messages)) + fixedLength <= most * slack.characters &&
    messages.every(({ attachments }) => !attachments?.length)
  if (isShort(question.messages)) return false

  const messages = question.messages.map((message) => ({
    ...message,
    content: withoutRuns(message.content).slice(0, most * MOST_CHARACTERS_PER_TOKEN),
    // What a provider wants back with a call, such as a signature, takes no room as text.
    toolCalls: message.toolCalls?.map((call) => ({ ...call, providerData: undefined })),
  }))
  if (isShort(messages)) return false
  const texts = textsOf(messages)
  const foreignShare = lengthOf(texts.map((text) => text.replace(/[\t-~]+/g, ''))) / (lengthOf(texts) || 1)
  try {
    return (await countQuestion({ ...question, messages }, run)) > most * slack.tokens * (1 + foreignShare)
  } catch (error) {
    // A count that was stopped at its time limit proves nothing.
    if (error instanceof Fault) return false
    throw error
  }
}

/** Why the prompt is not worth sending to a model with that window. */
export async function faultOfOverflow(request: ModelRequest, window: number, run: RunJob): Promise<Fault | undefined> {
  if (!(await takesMoreThan(window, FAR_OVER, request, run))) return undefined
  const limit = `its \`contextWindow\` of ${window} tokens`
  return new Fault('truncated', `The model ${quote(request.model)} was not called: the prompt is far over ${limit}.`)
}

/** A cut leaves a window or half of one, give or take a few tokens, and windows are round numbers. */
function looksLikeWindow(tokens: number): boolean {
  return [500, 512].some((unit) => Math.abs(tokens - Math.round(tokens / unit) * unit) <= 4)
}

/** Ollama cuts a prompt to its window and answers as if nothing had happened. Only its count of tokens tells. */
export async function faultOfCut(
  { model, messages }: ModelRequest,
  { input = 0, cached = 0 }: Partial<Completion['tokens']> = {},
  run: RunJob,
): Promise<Fault | undefined> {
  if (input < SMALLEST_WINDOW) return undefined
  // Some servers leave cached tokens out of their count, and may not say how many. The last message is then what was new.
  const isRound = looksLikeWindow(input)
  const [read, surelyCounted] = isRound ? [input, messages] : [input + cached, cached ? messages : messages.slice(-1)]
  // Each server has its own way to count tools and attachments.
  const text = { messages: surelyCounted.map(({ role, content }) => ({ role, content })) }
  if (!(await takesMoreThan(read, CUT, text, run))) return undefined
  const cure = "Raise the server's context window (OLLAMA_CONTEXT_LENGTH for Ollama), or shorten the prompt."
  return new Fault('truncated', `The model ${quote(model)} was given only ${input} tokens of a longer prompt. ${cure}`)
}
