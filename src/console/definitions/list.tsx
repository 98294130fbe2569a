import type { VNode } from 'preact'
import { useQuery } from '../state/requests.js'
import { navigate, withQuery } from '../state/router.js'
import { may } from '../state/session.js'
import { Card, Heading, Tabs } from '../ui/basics.js'
import { textIn } from '../ui/fields.js'
import { Paged, pageIn } from '../ui/pager.js'
import { type Kind, KINDS, list, pathOf } from './kinds.js'

export function DefinitionList({ kind, query }: { kind: Kind; query: URLSearchParams }): VNode {
  const page = pageIn(query)
  const search = query.get('search') ?? ''
  const rows = useQuery(() => list(kind, page, search || undefined), [kind.folder, page, search])
  function onSubmit(event: SubmitEvent): void {
    event.preventDefault()
    const typed = textIn(new FormData(event.currentTarget as HTMLFormElement), 'search').trim()
    navigate(withQuery({ search: typed, page: undefined }))
  }
  const kept = search && `?${new URLSearchParams({ search }).toString()}`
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
        tabs={KINDS.map((each) => [each.title, `definitions/${each.folder}${kept}`, each === kind])}
      />
      <Card>
        <form class="search" role="search" onSubmit={onSubmit}>
          <input
            key={search}
            type="search"
            name="search"
            defaultValue={search}
            maxLength={200}
            aria-label="Search"
            placeholder="Id, name or description"
          />
          <button>Search</button>
        </form>
        <Paged query={rows} empty={search ? `None matches “${search}”.` : 'There are none yet.'}>
          {(data) => (
            <ul class="list">
              {data.map(({ id, name, description, revision }) => (
                <li key={id}>
                  <a href={pathOf(kind, id)}>
                    <span class="grows">
                      <strong>{id}</strong>
                      <span class="muted">{description ?? name}</span>
                    </span>
                    <span class="muted">revision {revision}</span>
                  </a>
                </li>
              ))}
            </ul>
          )}
        </Paged>
      </Card>
    </>
  )
}
