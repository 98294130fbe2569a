// The client's operations on one definition. The kinds have the same ones under different names.
import type { Client, Input, Output, SuccessEnvelope } from '../client/index.js'

export type ReleaseStatus = Output<'getPromptRelease'>
export type ReleaseRequest = Omit<Input<'releasePrompt'>, 'promptId'>
type Reply<Data> = Promise<SuccessEnvelope<Data>>

interface Stored {
  revision: number
  definition: unknown
}

export interface KindOperations {
  newest: () => Promise<Stored>
  show: () => Reply<ReleaseStatus>
  put: (request: ReleaseRequest) => Reply<ReleaseStatus>
  withdraw: () => Reply<ReleaseStatus>
}

export function operationsOn(client: Client, kind: string, id: string): KindOperations {
  const name = kind.charAt(0).toUpperCase() + kind.slice(1)
  const methods = client as unknown as Record<string, (input: object) => unknown>
  const call = <Data>(method: string, input?: object): Reply<Data> =>
    methods[method]?.({ [`${kind}Id`]: id, ...input }) as Reply<Data>
  return {
    async newest() {
      const { data } = await call<Stored & Record<string, unknown>>(`get${name}`)
      // An envelope and a schema come under their kind's name.
      return { revision: data.revision, definition: data.definition ?? data[kind] }
    },
    show: () => call(`get${name}Release`),
    put: (request) => call(`release${name}`, request),
    withdraw: () => call(`delete${name}Release`),
  }
}
