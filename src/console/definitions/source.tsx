// A definition as it is stored, its revisions, and what each changed.
import type { VNode } from 'preact'
import { useAction } from '../state/actions.js'
import { useQuery } from '../state/requests.js'
import { navigate, withQuery } from '../state/router.js'
import { may } from '../state/session.js'
import { Card, Failure, Loaded, Warnings, When } from '../ui/basics.js'
import { Difference } from '../ui/difference.js'
import { Paged } from '../ui/pager.js'
import { CodeEditor } from './code-editor.js'
import { toYaml } from './findings.js'
import { isRefusal, type Kind, pathOf, read, replace, type Revision, revisionsOf, warningsOf } from './kinds.js'

interface Props {
  kind: Kind
  shown: Revision
  against?: number
  /** The page of the list of revisions. */
  page: number
}

export function Source({ kind, shown, against, page }: Props): VNode {
  const { id, revision, definition } = shown
  const revisions = useQuery(() => revisionsOf(kind, id, page), [kind.folder, id, page])
  const newest = revisions.value?.pagination.total
  const other = useQuery(
    async () => (against ? toYaml((await read(kind, id, { revision: against })).definition) : ''),
    [kind.folder, id, against],
  )
  const isChecked = revision === newest && may(`validate${kind.name}`)
  const warnings = useQuery(async () => (isChecked ? warningsOf(kind, definition) : []), [id, revision, isChecked])
  const action = useAction()
  async function restore(over: number): Promise<void> {
    try {
      await replace(kind, id, definition, over)
    } catch (error) {
      if (!isRefusal(error, 'CONFLICT')) throw error
      revisions.refresh()
      throw new Error('Not restored: someone else has changed it meanwhile. See the revisions, and try again.', {
        cause: error,
      })
    }
    navigate(pathOf(kind, id))
  }
  const restoring = newest !== undefined && revision < newest && may(`replace${kind.name}`) && (
    <button onClick={() => action.run(() => restore(newest))}>Restore this revision</button>
  )
  const others = revisions.value?.data.filter((row) => row.revision !== revision) ?? []
  const chooser = others.length > 0 && (
    <label class="row muted">
      Compare with
      <select
        value={against ?? ''}
        onChange={({ currentTarget }) => navigate(withQuery({ against: currentTarget.value }))}
      >
        <option value="">nothing</option>
        {others.map((row) => (
          <option key={row.revision} value={row.revision}>
            revision {row.revision}
          </option>
        ))}
      </select>
    </label>
  )
  return (
    <div class="columns editing">
      <Card
        title={against ? `From revision ${against} to ${revision}` : `Revision ${revision}`}
        aside={
          <>
            {chooser}
            {restoring}
          </>
        }
      >
        <Failure error={action.error} />
        <Warnings of={warnings.value} />
        {against ? (
          <Loaded query={other}>
            {(before) => <Difference before={before} after={toYaml(definition)} by="lines" />}
          </Loaded>
        ) : (
          <CodeEditor text={toYaml(definition)} />
        )}
      </Card>
      <Card title="Revisions">
        <Paged query={revisions}>
          {(data) => (
            <ul class="list">
              {data.map((row) => (
                <li key={row.revision}>
                  <a
                    href={withQuery({ revision: row.revision, against: row.revision - 1 || undefined })}
                    aria-current={row.revision === revision}
                  >
                    <span class="grows">
                      <strong>Revision {row.revision}</strong>
                      <span class="muted">{row.version}</span>
                    </span>
                    <span class="muted">
                      <When time={row.registeredAt} />
                    </span>
                  </a>
                </li>
              ))}
            </ul>
          )}
        </Paged>
      </Card>
    </div>
  )
}
