import type { Static, TNever, TObject, TSchema } from 'typebox'
import type { Actor, Role } from './actor.js'
import type { ErrorCode, Problem } from './errors.js'
import type { Path } from './json.js'
import type { Page } from './paging.js'

/** What a handler may add to its call's entry in the audit log. Added before a write, it shares that write's commit. */
export interface AuditNote {
  target?: string
  detail?: string
}

/** What a transport knows about a request besides its input. */
export interface Call {
  actor: Actor
  /** Where the caller reaches this service, without a trailing slash. */
  baseUrl: string
  /** Aborts when the caller hangs up or the service stops, which for an operation that `callsOutside` comes later. */
  readonly signal: AbortSignal
  /** The caller can take a live stream in place of a list. */
  wantsStream: boolean
  /** The caller has asked for the operation's `minimalOutput`. */
  wantsMinimal?: boolean
  /** The call came over MCP. */
  isFromModel: boolean
  /** From the header, or from MCP's `_meta`. */
  traceparent?: string
  /** Filled by `dispatch`, for a call that is audited. */
  audit?: AuditNote
  /** From the operation's `verify`. */
  deliveryId?: string
}

/** What a call to a model or a tool takes from the request that waits for it. */
export type DirectCall = Pick<Call, 'signal' | 'traceparent'>

export interface Chunk {
  /** What a caller sends back to resume after this chunk. */
  id?: string
  data: unknown
  isFinal: boolean
  /** For a final chunk that cuts its stream short. */
  status?: 'error'
}

/** An HTTP reply in another product's format, with no response envelope. `events` is the text of an event stream. */
export type BareReply = { status: number; headers?: Record<string, string> } & (
  { json: unknown } | { events: AsyncIterable<string> }
)

export type Reply<Data = unknown> =
  | { data: Data; status?: number; warnings?: string[]; etag?: string }
  | { page: Page<Data>; warnings?: string[] }
  | { stream: AsyncIterable<Chunk> }
  | { file: Uint8Array }
  /** The call is audited as done once this is returned, so what it waits for holds no entry open. It never rejects. */
  | { bare: Promise<BareReply> }

export const INPUT_PARTS = ['params', 'query', 'headers', 'body'] as const
export type RawInput = Partial<Record<(typeof INPUT_PARTS)[number], unknown>>

/** An HTTP request as it came, with nothing parsed. */
export interface SignedRequest {
  params: Record<string, string>
  /** By their lower-case names. */
  headers: Record<string, string>
  bytes: Buffer
}

export interface Verified {
  actor: Actor
  input: RawInput
  /** The same each time that this request is delivered. */
  deliveryId: string
}

/** Something that a request would do, as in "raise a budget", and the role that it takes. */
export interface Privilege {
  role: Role
  action: string
}

type Perhaps<Value> = Value | undefined | Promise<Value | undefined>
type Part = TSchema | undefined
type ValueOf<Schema extends Part> = Schema extends TSchema ? Static<Schema> : undefined

interface Description {
  /** The `operationId`. */
  name: string
  method: 'GET' | 'POST' | 'PUT' | 'DELETE'
  /** With `{name}` for each of `params`. */
  path: string
  tag: string
  summary: string
  description?: string
  /** The lowest role that may call it; of several, any. */
  role: Role | Role[] | 'anyone'
  /**
   * For an operation whose only credential is the request's signature. It checks that, throws a 401 if need be, and
   * only then reads the input. Such an operation is served over HTTP alone, and its refusals are not audited.
   */
  verify?: (request: SignedRequest) => Verified
  /** It changes nothing, though it is no GET. Such a call is not audited. */
  isReadOnly?: boolean
  /** It may undo or overwrite something, as whatever runs steps or tools can. The default is true for a DELETE alone. */
  mayDestroy?: boolean
  /** It is refused over MCP, even to a model that is trusted. */
  isClosedToModels?: boolean | ((input: RawInput) => boolean)
  /** It is served even under overload, since it ends work or is needed to. */
  isUrgent?: boolean
  /** It waits for a model or a tool. A stop ends other waits at once, and gives this one its time to finish. */
  callsOutside?: boolean
  /** What `output` describes: the reply's data (the default), one row of a list, or a file of that media type. */
  replies?: 'page' | 'page or stream' | 'data or stream' | { mediaType: string }
  /** For an operation that answers in another product's format: the schema of its errors. Its `replies` is a media type. */
  bareError?: TSchema
  /** What each success status means. The default is 200 alone. */
  statuses?: Record<number, string>
  /** The errors particular to this operation, besides those that any request can meet. */
  errors: ErrorCode[]
  /** Places in a YAML body whose text is kept as typed, with `*` for any index. */
  verbatim?: Path[]
  /** Prefilled in Swagger UI, and run by a test. */
  example: { params?: Record<string, string>; body?: object }
}

export interface Operation extends Description {
  params?: TObject
  query?: TObject
  /** By their lower-case names. */
  headers?: TObject
  body?: TSchema
  output: TSchema
  /** What it gives in place of `output` to a call that `wantsMinimal`. */
  minimalOutput?: TSchema
  /** Whether a call of a read-only operation may change something outside all the same, and so is audited. */
  mayChange?: (input: RawInput) => boolean
  /** What this input would do that a model may not unless it is trusted, as in "raise a budget". */
  needsTrust?: (input: RawInput) => Perhaps<string>
  /** What this input would do that `role` does not cover. Nothing that it gives is above an editor. */
  needsRole?: (input: RawInput) => Perhaps<Privilege>
  /** The workflows that the call reaches; none for a list that filters itself. Without this, a confined key is refused. */
  workflowsOf?: (input: RawInput) => string[] | Promise<string[]>
  /** What else in this input is closed to a confined key. */
  barredIfConfined?: (input: RawInput) => Problem[]
  /** For the audit log, where the path does not say it. The input may not have been checked yet. */
  targetOf?: (input: RawInput) => string | undefined
  /** Takes input that has passed the four schemas. Call it through `dispatch`. */
  handle: (input: RawInput, call: Call) => Promise<Reply>
}

interface Declaration<
  P extends Part,
  Q extends Part,
  H extends Part,
  B extends Part,
  Output extends TSchema,
  Minimal extends TSchema,
> extends Description {
  params?: P
  query?: Q
  headers?: H
  body?: B
  output: Output
  minimalOutput?: Minimal
  mayChange?: (input: { body: ValueOf<B> }) => boolean
  needsTrust?: (input: { params: ValueOf<P>; body: ValueOf<B> }) => Perhaps<string>
  needsRole?: (input: { params: ValueOf<P>; body: ValueOf<B> }) => Perhaps<Privilege>
  workflowsOf?: (input: { params: ValueOf<P>; body: ValueOf<B> }) => string[] | Promise<string[]>
  barredIfConfined?: (input: { body: ValueOf<B> }) => Problem[]
  targetOf?: Operation['targetOf']
  handle: (
    input: { params: ValueOf<P>; query: ValueOf<Q>; headers: ValueOf<H>; body: ValueOf<B> },
    call: Call,
  ) => Promise<Reply<Static<Output> | Static<Minimal>>>
}

/** Checks a handler against its schemas at compile time, then forgets their types so that operations fit in one list. */
export function operation<
  Output extends TSchema,
  P extends Part = undefined,
  Q extends Part = undefined,
  H extends Part = undefined,
  B extends Part = undefined,
  Minimal extends TSchema = TNever,
>(declaration: Declaration<P, Q, H, B, Output, Minimal>): Operation {
  return declaration as unknown as Operation
}

export function isReadOnly(declared: Operation): boolean {
  return declared.isReadOnly ?? declared.method === 'GET'
}

export type Dispatch = (operation: Operation, input: RawInput, call: Call) => Promise<Reply>
