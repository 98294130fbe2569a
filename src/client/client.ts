import type { PaginatedEnvelope, SuccessEnvelope } from './envelopes.js'
import { type Execution, type ExecutionSummary, type Operations, ROUTES, type Workflow } from './generated.js'
import { isPaginatedEnvelope, isSuccessEnvelope } from './guards.js'
import { type CallOptions, type ClientOptions, type Route, send } from './requests.js'
import { follow } from './streams.js'

export type OperationName = keyof Operations
/** The path, query and body fields, side by side. */
export type Input<Name extends OperationName> = Operations[Name]['input']
/** The reply's `data`, or one row of a list. */
export type Output<Name extends OperationName> = Operations[Name]['output']

/** Await it for one page, or iterate over it for every row from that page on. */
export type Pages<Row> = Promise<PaginatedEnvelope<Row>> & AsyncIterable<Row>

export type Step = Workflow['steps'][number]
export type Task = Output<'getTask'>
export type ExecutionEvent = Output<'listEvents'>
export type ChatMessage = Input<'chat'>['messages'][number]

export type ChatEvent =
  | { type: 'delta'; text: string }
  | ({ type: 'done' } & Output<'chat'>)
  | { type: 'error'; kind: NonNullable<Execution['error']>['kind']; message: string }

type Arguments<Name extends OperationName> =
  Record<string, never> extends Input<Name>
    ? [input?: Input<Name>, options?: CallOptions]
    : [input: Input<Name>, options?: CallOptions]

type ReplyTo<Name extends OperationName> = {
  data: Promise<SuccessEnvelope<Output<Name>>>
  page: Pages<Output<Name>>
  file: Promise<Response>
}[(typeof ROUTES)[Name]['replies']]

type MinimalName = {
  [Name in OperationName]: (typeof ROUTES)[Name] extends { hasMinimal: true } ? Name : never
}[OperationName]

export type Client = { [Name in keyof Operations]: (...given: Arguments<Name>) => ReplyTo<Name> } & {
  /** The calls that return an execution, giving only its summary. */
  minimal: { [Name in MinimalName]: (...given: Arguments<Name>) => Promise<SuccessEnvelope<ExecutionSummary>> }
  stream: {
    /** An execution's events from its first, and its models' text as it arrives, until it ends. */
    listEvents: (input: { executionId: string }, options?: CallOptions) => AsyncGenerator<ExecutionEvent, void>
    /** All that happens from now on. What happens while it reconnects is missed. */
    watchEvents: (input?: Record<string, never>, options?: CallOptions) => AsyncGenerator<Output<'watchEvents'>, void>
    chat: (input: Input<'chat'>, options?: CallOptions) => AsyncGenerator<ChatEvent, void>
  }
}

async function envelopeOf(response: Response): Promise<SuccessEnvelope | PaginatedEnvelope> {
  const envelope: unknown = await response.json()
  if (isSuccessEnvelope(envelope) || isPaginatedEnvelope(envelope)) return envelope
  throw new SyntaxError('No envelope')
}

function call(settings: ClientOptions, route: Route, input: object = {}, options: CallOptions = {}): Promise<unknown> {
  if (route.replies === 'file') return send(settings, route, input, options, (response) => Promise.resolve(response))
  const first = send(settings, route, input, options, envelopeOf)
  if (route.replies === 'data') return first
  async function* rows(): AsyncGenerator {
    let page = (await first) as PaginatedEnvelope
    yield* page.data
    while (page.pagination.next_cursor !== undefined) {
      const next = { ...input, page: undefined, cursor: page.pagination.next_cursor }
      page = (await send(settings, route, next, options, envelopeOf)) as PaginatedEnvelope
      yield* page.data
    }
  }
  return Object.assign(first, { [Symbol.asyncIterator]: rows })
}

function methodsOf(settings: ClientOptions, routes: [string, Route][], headers?: Record<string, string>): object {
  return Object.fromEntries(
    routes.map(([name, route]) => [
      name,
      (input?: object, options?: CallOptions) =>
        call(settings, route, input, { ...options, headers: { ...options?.headers, ...headers } }),
    ]),
  )
}

/** Each method gives the response envelope, or rejects with a `StepgateError` or a `ConnectionError`. */
export function createClient(settings: ClientOptions): Client {
  if (!/^https?:\/\/[^?#]+$/i.test(settings.baseUrl) || !URL.canParse(settings.baseUrl))
    throw new TypeError(`${JSON.stringify(settings.baseUrl)} is no address such as http://127.0.0.1:3000.`)
  const routes: [string, Route][] = Object.entries(ROUTES)
  const methods = methodsOf(settings, routes) as Omit<Client, 'minimal' | 'stream'>
  const minimal = methodsOf(
    settings,
    routes.filter(([, { hasMinimal }]) => hasMinimal),
    { prefer: 'return=minimal' },
  ) as Client['minimal']
  return {
    ...methods,
    minimal,
    chat: (input, options) =>
      input.stream
        ? Promise.reject(new TypeError('`chat` gives one whole reply. For a stream, call `stream.chat`.'))
        : methods.chat(input, options),
    stream: {
      listEvents: (input, options = {}) =>
        follow(
          settings,
          ROUTES.listEvents,
          input,
          options,
          async () => (await minimal.getExecution(input, options)).data.endTime !== null,
        ),
      watchEvents: (input = {}, options = {}) => follow(settings, ROUTES.watchEvents, input, options),
      chat: (input, options = {}) => follow(settings, ROUTES.chat, { ...input, stream: true }, options),
    },
  }
}
