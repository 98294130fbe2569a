import type { VNode } from 'preact'
import { useEffect } from 'preact/hooks'
import { nameFiles } from '../../text/files-in-text.js'
import { useQuery } from '../state/requests.js'
import { withQuery } from '../state/router.js'
import { client } from '../state/session.js'
import { Status, Table, Tabs } from '../ui/basics.js'
import { count, duration } from '../ui/format.js'
import { Paged, pageIn } from '../ui/pager.js'
import { appearanceOf, isOpen, type StepEntry, whyHeld } from './steps-view.js'

const FILTERS = ['failed', 'running', 'waiting', 'completed', 'skipped', 'cancelled'] as const

export const panelHref = (path: string): string =>
  withQuery({ step: path, items: undefined, status: undefined, attempts: undefined })

export function StepStatus({ of }: { of: StepEntry }): VNode {
  const { mark, note } = appearanceOf(of)
  return <Status of={mark}>{mark === 'held' ? mark : note}</Status>
}

/** Items are under way only while their loop is, and are cancelled only when it does not complete. */
function canHaveItems(loop: StepEntry, status: string): boolean {
  if (status === 'cancelled') return loop.status === 'failed' || loop.status === 'cancelled'
  return isOpen(loop.status) || !isOpen(status)
}

interface Props {
  executionId: string
  path: string
  loop: StepEntry
  query: URLSearchParams
  /** The list is read again when this changes. */
  changeKey: unknown
}

export function Items({ executionId, path, loop, query, changeKey }: Props): VNode {
  const page = pageIn(query, 'items')
  const status = FILTERS.find((each) => each === query.get('status'))
  const items = useQuery(
    () => client.listLoopItems({ executionId, path, status, page }),
    [executionId, path, status, page],
  )
  useEffect(items.refresh, [changeKey])
  const offered = FILTERS.filter((each) => each === status || canHaveItems(loop, each))
  return (
    <>
      {loop.items && isOpen(loop.status) && (
        <p class="muted">
          {count(loop.items.ended)} of {count(loop.items.total)} have ended.
        </p>
      )}
      <Tabs
        label="Items by status"
        tabs={[undefined, ...offered].map((each) => [
          each ?? 'all',
          withQuery({ step: path, status: each, items: undefined }),
          each === status,
        ])}
      />
      <Paged query={items} name="items" empty={status ? `No item has the status ${status}.` : 'It has no items.'}>
        {(data) => (
          <Table columns={['Item', 'Status', 'Duration', 'Attempts']}>
            {data.map((item) => (
              <tr key={item.path}>
                <td class="wide">
                  <a href={item.executionId ? `executions/${item.executionId}` : panelHref(item.path)}>{item.path}</a>
                  {item.waitingFor && <p class="muted">It {whyHeld(item)}.</p>}
                  {item.error && <p class="muted clipped">{nameFiles(item.error.message)}</p>}
                </td>
                <td>
                  <StepStatus of={item} />
                </td>
                <td>{!isOpen(item.status) && !item.copied && duration(item.duration)}</td>
                <td>{!item.copied && item.attempts}</td>
              </tr>
            ))}
          </Table>
        )}
      </Paged>
    </>
  )
}
