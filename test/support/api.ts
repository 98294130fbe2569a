// A client for the tests. Every reply that passes through it is checked against the OpenAPI document.
import assert from 'node:assert/strict'
import type { Execution, Task } from '#src/executions/schema.js'
import type { Evaluation } from '#src/gates/schema.js'
import type { Problem } from '#src/kernel/errors.js'
import type { Pagination } from '#src/kernel/paging.js'
import { whyUndocumented } from './contract.js'

export type Json = Record<string, unknown>

export interface Reply<Data = Json> {
  status: number
  headers: Headers
  data: Data
  meta: { warnings?: string[] }
  error?: { code: string; message: string; retryable: boolean; details: Problem[] }
  pagination?: Pagination
  request_id: string
  operation_id: string
  error_id?: string
}

export function dataOf<Data>({ status, data, error }: Reply<Data>): Data {
  assert.ok(status < 300, `${status}: ${error?.message}`)
  return data
}

/** A refusal in one line, to match against: its status, its code, and each problem. */
export function refusalOf({ status, error }: Reply<unknown>): string {
  const problems = error?.details.map(({ path, message }) => `${path} ${message}`) ?? []
  return `${status} ${error?.code} ${problems.length > 0 ? problems.join(' | ') : error?.message}`
}

let idsMade = 0
export const freshId = (kind: string): string => `${kind}-${++idsMade}`

const WAIT = 'wait=30000'

export class Api {
  url: string
  readonly #headers: Record<string, string>

  constructor(url: string, headers: Record<string, string> = {}) {
    this.url = url
    this.#headers = headers
  }

  async send<Data = Json>(
    method: string,
    path: string,
    body?: unknown,
    headers: Record<string, string> = {},
  ): Promise<Reply<Data>> {
    const isRaw = typeof body === 'string' || body instanceof Uint8Array
    const response = await fetch(this.url + path, {
      method,
      headers: { ...(body !== undefined && { 'content-type': 'application/json' }), ...this.#headers, ...headers },
      body: isRaw ? body : JSON.stringify(body),
    })
    const envelope = (await response.json()) as Reply<Data> & Json
    assert.equal(whyUndocumented(envelope, response.status, response.headers.get('preference-applied')), undefined)
    return { ...envelope, status: response.status, headers: response.headers }
  }

  get<Data = Json>(path: string, headers?: Record<string, string>): Promise<Reply<Data>> {
    return this.send('GET', path, undefined, headers)
  }

  post<Data = Json>(path: string, body?: unknown, headers?: Record<string, string>): Promise<Reply<Data>> {
    return this.send('POST', path, body, headers)
  }

  async list<Row = Json>(path: string): Promise<Row[]> {
    return dataOf(await this.get<Row[]>(path))
  }

  tryWorkflow(steps: object[], more: object = {}): Promise<Reply> {
    return this.post('/workflows', {
      definition: { id: freshId('flow'), retryPolicy: { retryDelay: 0 }, steps, ...more },
    })
  }

  async addWorkflow(steps: object[], more?: object): Promise<string> {
    return dataOf(await this.tryWorkflow(steps, more)).workflowId as string
  }

  tryGate(requirements: object[], more: object = {}): Promise<Reply> {
    return this.post('/gates', { definition: { id: freshId('gate'), requirements, ...more } })
  }

  async addGate(requirements: object[], more?: object): Promise<string> {
    return dataOf(await this.tryGate(requirements, more)).gateId as string
  }

  async addPrompt(definition: object): Promise<string> {
    return dataOf(await this.post('/prompts', { definition: { id: freshId('prompt'), ...definition } }))
      .promptId as string
  }

  async evaluate(gateId: string, content: unknown, metadata?: Json): Promise<Evaluation> {
    return dataOf(await this.post<Evaluation>(`/gates/${gateId}/evaluate`, { context: { content, metadata } }))
  }

  /** Gives the execution's id, without waiting. */
  async start(workflowId: string, request: object = {}): Promise<string> {
    return dataOf(await this.post<Execution>(`/workflows/${workflowId}/execute`, request)).executionId
  }

  /** These give the execution once it is no longer `running`. */
  async execute(workflowId: string, request: object = {}): Promise<Execution> {
    return dataOf(await this.post<Execution>(`/workflows/${workflowId}/execute?${WAIT}`, request))
  }

  async run(steps: object[], inputs: Json = {}, more?: object): Promise<Execution> {
    return this.execute(await this.addWorkflow(steps, more), { inputs })
  }

  async rested(executionId: string): Promise<Execution> {
    return dataOf(await this.get<Execution>(`/executions/${executionId}?${WAIT}`))
  }

  async steer(executionId: string, action: string, body?: unknown): Promise<Execution> {
    return dataOf(await this.post<Execution>(`/executions/${executionId}/${action}?${WAIT}`, body))
  }

  async answer(task: Task | undefined, answer: object): Promise<Execution> {
    return dataOf(await this.tryAnswer(task, answer))
  }

  tryAnswer(task: Task | undefined, answer: object): Promise<Reply<Execution>> {
    return this.post(`/tasks/${task?.taskId}/complete?${WAIT}`, answer)
  }

  /** The execution as it is now. */
  async peek(executionId: string): Promise<Execution> {
    return dataOf(await this.get<Execution>(`/executions/${executionId}`))
  }

  /** The messages of an event stream. */
  async *stream(
    path: string,
    headers: Record<string, string> = {},
  ): AsyncGenerator<{ id?: string; envelope: Json & { data: Json } }> {
    const response = await fetch(this.url + path, {
      headers: { accept: 'text/event-stream', ...this.#headers, ...headers },
    })
    let unread = ''
    for await (const text of response.body?.pipeThrough(new TextDecoderStream()) ?? []) {
      const messages = (unread + text).split('\n\n')
      unread = messages.pop() ?? ''
      for (const message of messages) {
        const data = /^data: (.*)$/m.exec(message)?.[1]
        if (data) yield { id: /^id: (.*)$/m.exec(message)?.[1], envelope: JSON.parse(data) as Json & { data: Json } }
      }
    }
  }

  /** Resolves when the execution has had an event of that type, for that step if one is given. */
  async until(executionId: string, type: string, stepId?: string): Promise<Json> {
    for await (const { envelope } of this.stream(`/executions/${executionId}/events`)) {
      if (envelope.data.type === type && (stepId === undefined || envelope.data.stepId === stepId)) return envelope.data
    }
    throw new Error(`The execution ended without ${type}`)
  }
}
