// Which workflows listen to a hook, and which may.
import type { Catalog } from '../definitions/catalog.js'
import type { Kind } from '../definitions/kind.js'
import { keyOf } from '../definitions/references.js'
import type { DefinitionStore } from '../definitions/store.js'
import type { Problem } from '../kernel/errors.js'
import { own } from '../kernel/json.js'
import { quote, whyUnconfigured } from '../kernel/wording.js'
import type { Trigger, TriggerKey } from '../triggers/schema.js'
import type { WorkflowDefinition } from '../workflows/schema.js'
import { type Hook, mayListen } from './schema.js'

export interface Listener extends TriggerKey {
  trigger: Trigger
}

/** In the order of the workflows' ids, and then of their triggers. */
export type FindListeners = (hookName: string) => Promise<Listener[]>

const lookupKeyOf = (hookName: string): string => `hook:${hookName}`

/** Opens only the workflows that have ever named the hook. The catalog says which revision of each counts. */
export function listenersIn(catalog: Catalog, store: DefinitionStore): FindListeners {
  return async (hookName) => {
    const ids = await store.idsEverUnder('workflow', lookupKeyOf(hookName))
    const mentions = ids.map((reference) => ({ kind: 'workflow' as const, reference }))
    const resolved = await catalog.resolve(mentions)
    return mentions.flatMap((mention) => {
      const { triggers = [] } = (resolved[keyOf(mention)]?.definition ?? {}) as Partial<WorkflowDefinition>
      return triggers
        .filter(({ hook }) => hook === hookName)
        .map((trigger) => ({ workflowId: mention.reference, triggerId: trigger.id, trigger }))
    })
  }
}

function problemsOf({ triggers = [] }: WorkflowDefinition, why: (hookName: string) => string | undefined): Problem[] {
  return triggers.flatMap(({ hook }, index) => {
    const message = hook !== undefined && why(hook)
    return message ? { path: `/triggers/${index}/hook`, message } : []
  })
}

/** Adds to the kind of workflows all that the hooks have to do with storing one. */
export function withHooks<Workflows extends Kind<WorkflowDefinition>>(
  kind: Workflows,
  hooks: Record<string, Hook>,
): Workflows {
  function whyNeverStarted(name: string, workflowId: string): string | undefined {
    const hook = own(hooks, name)
    if (!hook) return whyUnconfigured('hook', name, Object.keys(hooks))
    if (mayListen(hook, workflowId)) return undefined
    return `The hook ${quote(name)} does not list ${quote(workflowId)} under \`workflows\`, so it will not start it.`
  }
  /** A hook with no list is barred too: its deliveries may be meant for workflows that the key does not reach. */
  function whyBarred(name: string, workflowId: string): string | undefined {
    if (own(hooks, name)?.workflows?.includes(workflowId)) return undefined
    return `This key is confined, so it can use only a hook that lists ${quote(workflowId)} under \`workflows\`.`
  }
  const additions: Pick<Kind<WorkflowDefinition>, 'lookupKeys' | 'barredIfConfined' | 'review'> = {
    lookupKeys: ({ triggers = [] }) => triggers.flatMap(({ hook }) => (hook === undefined ? [] : lookupKeyOf(hook))),
    barredIfConfined: (definition) => problemsOf(definition, (name) => whyBarred(name, definition.id)),
    async review(definition, resolved, baseUrl) {
      const review = await kind.review(definition, resolved, baseUrl)
      const neverStarted = problemsOf(definition, (name) => whyNeverStarted(name, definition.id))
      return { ...review, warnings: [...review.warnings, ...neverStarted] }
    },
  }
  return { ...kind, ...additions }
}
