// A definition as it is stored, its revisions, and what each changed.
import type { VNode } from 'preact'
import { useQuery } from '../state/requests.js'
import { navigate, withQuery } from '../state/router.js'
import { Card, Loaded, When } from '../ui/basics.js'
import { Difference } from '../ui/difference.js'
import { CodeEditor } from './code-editor.js'
import { toYaml } from './editor.js'
import { type Kind, read, type Revision, revisionsOf } from './kinds.js'

export function Source({ kind, shown, against }: { kind: Kind; shown: Revision; against?: number }): VNode {
  const { id, revision, definition } = shown
  const revisions = useQuery(() => revisionsOf(kind, id), [kind.folder, id])
  const other = useQuery(
    async () => (against ? toYaml((await read(kind, id, against)).definition) : ''),
    [kind.folder, id, against],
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
      <Card title={against ? `From revision ${against} to ${revision}` : `Revision ${revision}`} aside={chooser}>
        {against ? (
          <Loaded query={other}>
            {(before) => <Difference before={before} after={toYaml(definition)} by="lines" />}
          </Loaded>
        ) : (
          <CodeEditor initial={toYaml(definition)} />
        )}
      </Card>
      <Card title="Revisions">
        <Loaded query={revisions}>
          {({ data }) => (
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
        </Loaded>
      </Card>
    </div>
  )
}
