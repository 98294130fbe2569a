import type { VNode } from 'preact'
import { Plot } from '../overview/plot.js'
import { useAction } from '../state/actions.js'
import { useQuery } from '../state/requests.js'
import { navigate, withQuery } from '../state/router.js'
import { client } from '../state/session.js'
import { Card, Empty, Heading, Loaded, Tabs } from '../ui/basics.js'
import { Field, FieldError, Form, textIn } from '../ui/fields.js'
import { cost, count } from '../ui/format.js'
import { Breakdown, tokensOf, type UsageRow } from './breakdown.js'

const DAY_MS = 86_400_000
const SPANS = [1, 7, 30, 90]
const DEFAULT_SPAN = 30

/** The last `length` days of UTC, today included, as `2026-05-01`. */
function lastDays(length: number): string[] {
  return Array.from({ length }, (_, index) =>
    new Date(Date.now() - (length - 1 - index) * DAY_MS).toJSON().slice(0, 10),
  )
}

function Days({ days, rows }: { days: string[]; rows: UsageRow[] }): VNode {
  const byDay = new Map(rows.map((row) => [row.key, row]))
  function plot(title: string, valueOf: (row: UsageRow) => number, format: (value: number) => string): VNode {
    const bars = days.map((day) => {
      const row = byDay.get(day)
      const label = new Date(day).toLocaleString('en-GB', { day: 'numeric', month: 'short', timeZone: 'UTC' })
      return { label, value: row ? valueOf(row) : 0 }
    })
    const total = rows.reduce((sum, row) => sum + valueOf(row), 0)
    return <Plot title={title} summary={format(total)} bars={bars} format={format} tone="busy" />
  }
  return (
    <div class="columns">
      {plot('Cost', (row) => row.cost, cost)}
      {plot('Tokens', tokensOf, count)}
    </div>
  )
}

async function loadLabelNames(): Promise<string[]> {
  const { data } = await client.listExecutions({ per_page: 50 })
  return data.flatMap(({ labels }) => Object.keys(labels))
}

function ByLabel({ since, query }: { since: string; query: URLSearchParams }): VNode {
  const names = useQuery(loadLabelNames, []).value
  const name = query.get('label') ?? names?.[0]
  const action = useAction()
  async function submit(data: FormData): Promise<void> {
    const label = textIn(data, '/label').trim()
    if (label.includes(':')) throw new FieldError('/label', 'Give the name alone, without a value.')
    navigate(withQuery({ label, 'label-page': undefined }))
  }
  const hrefOf = (key: string): string =>
    `executions?${new URLSearchParams({ label: `${name}:${key}`, since }).toString()}`
  return (
    <Card title="By label">
      <Form action={action} submit={submit}>
        <div class="filters">
          <Field
            key={name}
            path="/label"
            label="Name of the label"
            initial={name}
            suggestions={names}
            error={action.error}
          />
          <button>Show</button>
        </div>
      </Form>
      {name ? (
        <Breakdown groupBy={`label:${name}`} heading={name} since={since} query={query} hrefOf={hrefOf} />
      ) : (
        <Empty>Start executions with labels, such as a team or a customer, to see what each costs.</Empty>
      )}
    </Card>
  )
}

export function UsagePage({ query }: { query: URLSearchParams }): VNode {
  const span = SPANS.find((each) => String(each) === query.get('days')) ?? DEFAULT_SPAN
  const days = lastDays(span)
  const [since = ''] = days
  const daily = useQuery(() => client.listUsage({ groupBy: 'day', since, per_page: 200 }), [since])
  const firstPages = { 'model-page': undefined, 'workflow-page': undefined, 'label-page': undefined }
  const hrefOf = (workflow: string): string => `executions?${new URLSearchParams({ workflow, since }).toString()}`
  return (
    <>
      <Heading title="Usage">
        <Tabs
          label="Span of time"
          tabs={SPANS.map((each) => [
            each === 1 ? 'Today' : `${each} days`,
            withQuery({ ...firstPages, days: each }),
            each === span,
          ])}
        />
      </Heading>
      <Loaded query={daily}>{({ data }) => <Days days={days} rows={data} />}</Loaded>
      <div class="columns">
        <Card title="By model">
          <Breakdown groupBy="model" heading="Model" since={since} query={query} />
        </Card>
        <Card title="By workflow">
          <Breakdown groupBy="workflow" heading="Workflow" since={since} query={query} hrefOf={hrefOf} />
        </Card>
      </div>
      <ByLabel since={since} query={query} />
      <p class="muted">
        An execution counts on the day that it started, in UTC. Chats and gates evaluated alone do not count.
      </p>
    </>
  )
}
