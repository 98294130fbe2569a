// Which tasks the inbox shows. The choice is in its address, and is kept for the tab while a task is answered.
import type { Input } from '../../client/index.js'
import { readDraft, writeDraft } from '../state/drafts.js'
import { may } from '../state/session.js'
import { pageIn } from '../ui/pager.js'

type Filters = NonNullable<Input<'listTasks'>>

const KEPT = 'inbox filters'

export const keepQuery = (query: URLSearchParams): void => writeDraft(KEPT, query.toString())

/** The filters that were last used. At first they show the caller's own tasks, if the caller may answer any. */
export const keptQuery = (): URLSearchParams =>
  new URLSearchParams(readDraft<string>(KEPT) ?? `mine=${may('completeTask')}`)

export function filtersIn(query: URLSearchParams): Filters & { mine: boolean; label: string[]; page: number } {
  return {
    mine: query.has('mine') ? query.get('mine') === 'true' : may('completeTask'),
    kind: (query.get('kind') ?? undefined) as Filters['kind'],
    workflowId: query.get('workflow') ?? undefined,
    label: query.getAll('label'),
    page: pageIn(query),
  }
}
