// The routes that show something stored, for one database.
import type { Execution, Task } from '#src/executions/schema.js'
import type { Api } from '../support/api.js'

const ALL = '?per_page=200'
const LISTS = ['/executions', '/tasks', '/keys', '/audit', '/queue', '/triggers'].map((path) => path + ALL)
const FILTERED = [
  '/tasks?mine=true',
  '/executions?queued=true',
  '/executions?forked=true',
  ...['model', 'workflow', 'day'].map((group) => `/usage?groupBy=${group}`),
].map((path) => `${path}&per_page=200`)

const COLLECTIONS: Record<string, string[]> = {
  '/workflows': ['/metrics'],
  '/gates': ['/metrics', '/evaluations'],
  '/envelopes': [],
  '/templates/schemas': [],
  '/prompts': [],
  '/suites': ['/runs'],
}

const under = (path: string, parts: string[]): string[] => parts.map((part) => path + part)

async function pathsOfDefinition(api: Api, collection: string, path: string): Promise<string[]> {
  const paths: string[] = []
  if (collection === '/suites')
    for (const { runId } of await api.list<{ runId: string }>(`${path}/runs`))
      paths.push(...under(`/suite-runs/${runId}`, ['', '/cases']))
  if (collection === '/workflows')
    for (const { key } of await api.list<{ key: string }>(`${path}/conversations`))
      paths.push(...under(`${path}/conversations`, ['', `/${key}?turns=true`]))
  return paths
}

function pathsOfExecution({ executionId, status }: Execution): string[] {
  const parts = ['', `/attempts${ALL}`, `/events${ALL}`, ...(status === 'completed' ? ['/result'] : [])]
  return under(`/executions/${executionId}`, parts)
}

export async function pathsToRead(api: Api): Promise<string[]> {
  const paths = [...LISTS, ...FILTERED, '/overview']
  for (const [collection, own] of Object.entries(COLLECTIONS)) {
    paths.push(collection + ALL)
    for (const { id, released } of await api.list<{ id: string; released?: unknown }>(collection + ALL)) {
      const parts = ['', '?revision=1', '/revisions', ...own, ...(released ? ['/release'] : [])]
      paths.push(
        ...under(`${collection}/${id}`, parts),
        ...(await pathsOfDefinition(api, collection, `${collection}/${id}`)),
      )
    }
  }
  paths.push(...(await api.list<Execution>(`/executions${ALL}`)).flatMap(pathsOfExecution))
  paths.push(...(await api.list<Task>(`/tasks${ALL}`)).map(({ taskId }) => `/tasks/${taskId}/details`))
  return paths
}
