// Shows an execution's events at a terminal, as they happen.
import { EventEmitter, once } from 'node:events'
import type { Client, Output } from '../client/index.js'
import { base64Dropper, nameFiles } from '../text/files-in-text.js'
import { watchHolds } from './holds.js'
import { asScore, harmless, indent, inSeconds, paint } from './terminal.js'

type Event = Output<'listEvents'> & {
  text?: string
  attempt?: number
  reason?: string
  duration?: number
  cached?: boolean
  delay?: number
  gateId?: string
  passed?: boolean
  overallScore?: number
  hints?: string[]
  error?: { message: string }
}

function describe({ type, path = '', ...event }: Event): string | undefined {
  const because = harmless(event.error?.message ?? '')
  switch (type) {
    case 'step.started':
      return `${paint('cyan', '○')} ${path}`
    case 'step.completed':
      if (event.cached) return `${paint('green', '●')} ${path} ${paint('dim', 'cached')}`
      return `${paint('green', '●')} ${path} ${paint('dim', event.duration === undefined ? 'kept' : `done in ${inSeconds(event.duration)}`)}`
    case 'step.skipped':
      return paint('dim', `– ${path} skipped`)
    case 'step.failed':
      return `${paint('red', '✖')} ${path} failed`
    case 'undo.completed':
      return `${paint('yellow', '↶')} ${path} undone`
    case 'undo.failed':
      return `${paint('red', '✖')} ${path} could not be undone: ${because}`
    case 'step.retrying':
      if (event.reason === 'repair')
        return `${paint('yellow', '↻')} ${path} is being repaired, in attempt ${event.attempt}`
      return `${paint('yellow', '↻')} ${path} is tried again in ${inSeconds(event.delay ?? 0)}: ${because}`
    case 'gate.evaluated': {
      const verdict = event.passed ? paint('green', 'passed') : paint('red', 'turned down')
      const hints = (event.passed ? [] : (event.hints ?? [])).map((hint) => indent(`- ${harmless(hint)}`))
      return [`  ${event.gateId} ${verdict} ${path}, with a score of ${asScore(event.overallScore)}`, ...hints].join(
        '\n',
      )
    }
    default:
      return undefined
  }
}

export class Progress {
  readonly #client: Client
  readonly #executionId: string
  readonly #stopping = new AbortController()
  readonly #changes = new EventEmitter()
  #shown = 0
  #isOver = false
  /** The step whose text is on the screen. Others stay quiet meanwhile, or their words would mingle. */
  #speaker?: string
  readonly #silenced = new Set<string | undefined>()
  #withoutBase64 = base64Dropper()
  #isMidLine = false
  #held?: Promise<unknown>

  constructor(client: Client, executionId: string) {
    this.#client = client
    this.#executionId = executionId
    // The command learns of a lost service by its own requests.
    void this.#follow()
      .catch(() => {})
      .finally(() => {
        this.#isOver = true
        this.#changes.emit('shown')
      })
    void this.#showHolds().catch(() => {})
  }

  /** Resolves once all that has happened so far is on the screen. */
  async catchUp(): Promise<void> {
    const { pagination } = await this.#client.listEvents({ executionId: this.#executionId, per_page: 1 })
    while (this.#shown < pagination.total && !this.#isOver) await once(this.#changes, 'shown')
  }

  /** Shows nothing until `question` has been answered. */
  holdFor<Answer>(question: Promise<Answer>): Promise<Answer> {
    this.#held = question.catch(() => {})
    return question
  }

  stop(): void {
    this.#stopping.abort()
    this.#endLine()
  }

  async #follow(): Promise<void> {
    const { signal } = this.#stopping
    for await (const event of this.#client.stream.listEvents({ executionId: this.#executionId }, { signal })) {
      await this.#held
      if (signal.aborted) return
      if (event.type === 'step.delta') this.#speak(event)
      else this.#note(event)
      this.#shown = event.sequence ?? this.#shown
      this.#changes.emit('shown')
    }
  }

  async #showHolds(): Promise<void> {
    const { signal } = this.#stopping
    for await (const { path, awaited } of watchHolds(this.#client, this.#executionId, signal)) {
      await this.#held
      if (signal.aborted) return
      this.#writeLine(`${paint('yellow', '…')} ${path} waits for ${awaited}`)
    }
  }

  #speak({ path, text = '' }: Event): void {
    if (!this.#silenced.has(path)) this.#speaker ??= path
    if (this.#speaker !== path) return void this.#silenced.add(path)
    for (const piece of harmless(this.#withoutBase64(text)).match(/[^\n]*\n|[^\n]+/g) ?? []) {
      process.stderr.write(paint('dim', this.#isMidLine ? piece : `  │ ${piece}`))
      this.#isMidLine = !piece.endsWith('\n')
    }
  }

  #note(event: Event): void {
    if (event.path === this.#speaker) {
      this.#speaker = undefined
      this.#withoutBase64 = base64Dropper()
    }
    this.#silenced.delete(event.path)
    const line = describe(event)
    if (line !== undefined) this.#writeLine(line)
  }

  #writeLine(line: string): void {
    this.#endLine()
    process.stderr.write(`${nameFiles(line)}\n`)
  }

  #endLine(): void {
    if (this.#isMidLine) process.stderr.write('\n')
    this.#isMidLine = false
  }
}
