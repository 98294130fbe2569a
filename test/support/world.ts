// The outside, played on loopback: models that speak OpenAI's stream format, and a plain HTTP service.
import { EventEmitter, once } from 'node:events'
import { createServer, type IncomingHttpHeaders, type ServerResponse } from 'node:http'
import type { AddressInfo } from 'node:net'
import { text as readText } from 'node:stream/consumers'
import type { Test } from 'tap'
import type { Message } from '#src/kernel/shapes.js'
import type { Json } from './api.js'

export interface Visit {
  method: string
  url: string
  headers: IncomingHttpHeaders
  body: Json
  messages: Message[]
  /** The last message's text. */
  asked: string
  /** Resolves when the caller has hung up, or has been answered. */
  closed: Promise<unknown>
}

/** Text is a model's answer. `wire` is sent as it is, and `json` as JSON. */
export type Line =
  | string
  | {
      text: string
      finish?: string | null
      tokens?: [input: number, output: number, cached?: number] | null
      toolCalls?: [string, unknown][]
    }
  | { status?: number; headers?: Record<string, string>; json?: unknown; wire?: string }
export type Cue = Line | ((visit: Visit) => Line | Promise<Line>)

export const silence = (): Promise<never> => new Promise(() => {})

/** A promise that a test resolves when it is ready for something to go on. */
export function gateway<Value = void>(): { opened: Promise<Value>; open: (value: Value) => void } {
  let open: (value: Value) => void = () => {}
  const opened = new Promise<Value>((resolve) => (open = resolve))
  return { opened, open }
}

/** A model or a route. It answers its cues in order, and keeps to the last. */
export class Actor extends EventEmitter {
  readonly name: string
  readonly visits: Visit[] = []
  readonly #cues: Cue[]

  constructor(name: string, cues: Cue[]) {
    super()
    this.name = name
    this.#cues = cues
  }

  get model(): string {
    return `local/${this.name}`
  }

  get path(): string {
    return `/${this.name}`
  }

  get asked(): string[] {
    return this.visits.map((visit) => visit.asked)
  }

  async visited(count = 1): Promise<Visit> {
    while (this.visits.length < count) await once(this, 'visit')
    return this.visits[count - 1] as Visit
  }

  async play(visit: Visit): Promise<Line> {
    const cue = this.#cues[this.visits.length] ?? this.#cues.at(-1) ?? visit.asked
    this.visits.push(visit)
    this.emit('visit')
    return typeof cue === 'function' ? cue(visit) : cue
  }
}

function speak(response: ServerResponse, line: Line): void {
  if (typeof line === 'string') return speak(response, { text: line })
  if (!('text' in line)) {
    const type = line.wire === undefined ? 'application/json' : 'text/event-stream'
    return void response
      .writeHead(line.status ?? 200, { 'content-type': type, ...line.headers })
      .end(line.wire ?? JSON.stringify(line.json ?? {}))
  }
  const { text, toolCalls, finish = toolCalls ? 'tool_calls' : 'stop', tokens = [7, 3] } = line
  const calls = toolCalls?.map(([name, input], index) => ({
    index,
    id: `call-${index}`,
    type: 'function',
    function: { name, arguments: JSON.stringify(input) },
  }))
  const deltas = [
    ...text.split(/(?<=\s)/, 50).slice(0, 49),
    text
      .split(/(?<=\s)/)
      .slice(49)
      .join(''),
  ].map((content) => ({ content }))
  const chunks: Json[] = [...deltas, { tool_calls: calls }].map((delta) => ({ choices: [{ index: 0, delta }] }))
  if (finish) chunks.push({ choices: [{ index: 0, delta: {}, finish_reason: finish }] })
  const details = tokens?.[2] === undefined ? undefined : { cached_tokens: tokens[2] }
  const usage = tokens && { prompt_tokens: tokens[0], completion_tokens: tokens[1], prompt_tokens_details: details }
  if (finish && usage) chunks.push({ choices: [], usage })
  speak(response, { wire: chunks.map((chunk) => `data: ${JSON.stringify(chunk)}\n\n`).join('') })
}

export interface World {
  url: string
  /** For the service's configuration. */
  settings: { providers: Record<string, Json>; services: Record<string, Json> }
  /** With no cues, a model repeats what it was asked. */
  actor: (...cues: Cue[]) => Actor
}

export const PROVIDER_KEY = 'key-of-the-test-provider'
export const SERVICE_TOKEN = 'token-of-the-test-service'

export async function startWorld(t: Test): Promise<World> {
  const actors = new Map<string, Actor>()
  const server = createServer((request, response) => {
    const closed = once(response, 'close')
    const answer = async (): Promise<void> => {
      const { method = '', url = '', headers } = request
      const body = JSON.parse((await readText(request)) || '{}') as Json
      const messages = (body?.messages ?? []) as Message[]
      const actor = actors.get(/actor\d+/.exec(url)?.[0] ?? String(body.model))
      speak(
        response,
        (await actor?.play({
          method,
          url,
          headers,
          body,
          messages,
          asked: messages.at(-1)?.content ?? '',
          closed,
        })) ?? { status: 404 },
      )
    }
    // A caller that is killed leaves half a request.
    answer().catch(() => response.destroy())
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  t.teardown(() => server.close().closeAllConnections())
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`
  return {
    url,
    settings: {
      providers: { local: { type: 'openai-compatible', baseUrl: url, apiKey: PROVIDER_KEY } },
      services: { shop: { baseUrl: `${url}/shop`, headers: { authorization: `Bearer ${SERVICE_TOKEN}` } } },
    },
    actor(...cues) {
      const actor = new Actor(`actor${actors.size}`, cues)
      actors.set(actor.name, actor)
      return actor
    },
  }
}
