import type { VNode } from 'preact'
import { useQuery } from '../state/requests.js'
import { may } from '../state/session.js'
import { Card, Empty, Heading, Loaded, Tabs } from '../ui/basics.js'
import { pageIn, Pager } from '../ui/pager.js'
import { type Kind, KINDS, list } from './kinds.js'

export function DefinitionList({ kind, query }: { kind: Kind; query: URLSearchParams }): VNode {
  const page = pageIn(query)
  const rows = useQuery(() => list(kind, page), [kind.folder, page])
  return (
    <>
      <Heading title="Definitions">
        {may('applyDefinitions') && (
          <a class="button primary" href={`new/${kind.folder}`}>
            New {kind.name.toLowerCase()}
          </a>
        )}
      </Heading>
      <Tabs
        label="Kind of definition"
        tabs={KINDS.map((each) => [each.title, `definitions/${each.folder}`, each === kind])}
      />
      <Card>
        <Loaded query={rows}>
          {({ data, pagination }) => (
            <>
              {data.length === 0 && <Empty>There are none yet.</Empty>}
              <ul class="list">
                {data.map(({ id, name, description, revision }) => (
                  <li key={id}>
                    <a href={`definitions/${kind.folder}/${id}`}>
                      <span class="grows">
                        <strong>{id}</strong>
                        <span class="muted">{description ?? name}</span>
                      </span>
                      <span class="muted">revision {revision}</span>
                    </a>
                  </li>
                ))}
              </ul>
              <Pager of={pagination} />
            </>
          )}
        </Loaded>
      </Card>
    </>
  )
}
