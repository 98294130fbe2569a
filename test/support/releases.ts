import { type Api, dataOf, freshId, type Json, type Reply } from './api.js'
import { value } from './steps.js'
import type { ReleaseReport } from '#src/releases/schema.js'

/** A definition that a test revises and releases. */
export class Releasable {
  readonly id: string
  readonly path: string
  readonly #api: Api

  constructor(api: Api, collection: string, id = freshId('changing')) {
    this.#api = api
    this.id = id
    this.path = `/${collection}/${id}`
  }

  /** Stores each as a revision. */
  async revise(...definitions: Json[]): Promise<this> {
    for (const each of definitions)
      dataOf(await this.#api.send('PUT', this.path, { definition: { id: this.id, ...each } }))
    return this
  }

  tryRelease(request: Json, caller = this.#api): Promise<Reply<ReleaseReport>> {
    return caller.send('PUT', `${this.path}/release`, request)
  }

  async release(request: Json): Promise<ReleaseReport> {
    return dataOf(await this.tryRelease(request))
  }

  withdraw(caller = this.#api): Promise<Reply<ReleaseReport>> {
    return caller.send('DELETE', `${this.path}/release`)
  }

  async report(caller = this.#api): Promise<ReleaseReport> {
    return dataOf(await caller.get<ReleaseReport>(`${this.path}/release`))
  }
}

/** A workflow whose result is `text`. */
export const saying = (text: string, more?: Json): Json => ({
  steps: [value('a', text)],
  result: '{{ previous }}',
  ...more,
})

/** A workflow with a revision for each of `texts`. */
export function addSaying(api: Api, ...texts: string[]): Promise<Releasable> {
  return new Releasable(api, 'workflows').revise(...texts.map((text) => saying(text)))
}

export async function said(api: Api, reference: string, request?: Json): Promise<unknown> {
  return (await api.execute(reference, request)).finalResult
}
