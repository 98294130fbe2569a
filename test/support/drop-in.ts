// A client of the drop-in endpoints. Every JSON reply that it gets is checked against the OpenAPI document.
import assert from 'node:assert/strict'
import type { ChatError, Completion, ModelList } from '#src/drop-in/schema.js'
import type { Api, Json } from './api.js'
import { whyBareUndocumented } from './contract.js'

export interface ChatReply extends Partial<Completion>, Partial<ChatError> {
  status: number
  headers: Headers
  text: string
  executionId: string
  content?: string | null
}

export const WRITE = [{ role: 'user', content: 'Write.' }]
export const LOOK_UP = {
  type: 'function' as const,
  function: { name: 'look_up', strict: true, parameters: { type: 'object', properties: { sku: { type: 'string' } } } },
}

export class ChatClient {
  readonly #api: Api
  readonly #gateId?: string
  readonly #headers: Record<string, string>

  /** Without a gate, it calls `/v1`. */
  constructor(api: Api, gateId?: string, headers: Record<string, string> = {}) {
    this.#api = api
    this.#gateId = gateId
    this.#headers = headers
  }

  get baseUrl(): string {
    return `${this.#api.url}${this.#gateId ? `/gates/${this.#gateId}` : ''}/v1`
  }

  send(body: Json, headers: Record<string, string> = {}, signal?: AbortSignal): Promise<Response> {
    return fetch(`${this.baseUrl}/chat/completions`, {
      method: 'POST',
      headers: { 'content-type': 'application/json', ...this.#headers, ...headers },
      body: JSON.stringify({ messages: WRITE, ...body }),
      signal,
    })
  }

  async complete(body: Json, sentHeaders?: Record<string, string>): Promise<ChatReply> {
    const response = await this.send(body, sentHeaders)
    const { status, headers } = response
    const text = await response.text()
    const json = JSON.parse(text) as Partial<Completion>
    const operationId = this.#gateId ? 'complete_chat_through_gate' : 'complete_chat_with_workflow'
    assert.equal(whyBareUndocumented(operationId, status, json), undefined)
    const executionId = headers.get('x-stepgate-execution') ?? ''
    return { ...json, status, headers, text, executionId, content: json.choices?.[0]?.message.content }
  }

  /** The ids, or the status of a refusal. */
  async models(): Promise<string[] | number> {
    const response = await fetch(`${this.baseUrl}/models`, { headers: this.#headers })
    const json = (await response.json()) as ModelList
    const operationId = this.#gateId ? 'list_gate_models' : 'list_workflow_models'
    assert.equal(whyBareUndocumented(operationId, response.status, json), undefined)
    return response.ok ? json.data.map(({ id }) => id) : response.status
  }
}

/** An error in one line: its status, its code, and its `param` if it has one. */
export const errorOf = ({ status, error }: ChatReply): string =>
  [status, error?.code, error?.param ?? []].flat().join(' ')
