// Today's filters and usage, over what a release stored.
import type { Test } from 'tap'
import type { Execution } from '#src/executions/schema.js'
import { idsFound, inputTokensBy } from '../support/search-cases.js'
import { openToRead, type RecordedDatabase } from './databases.js'
import type { Host } from './host.js'
import { readRecord, RELEASES } from './records.js'

export function testSearch(t: Test, host: Host, { files }: RecordedDatabase): void {
  for (const release of RELEASES) {
    t.test(
      `the executions in ${files.database} of ${release} are found by every filter, and their usage counts`,
      async (t) => {
        const api = await openToRead(t, host, readRecord(release, files.database))
        const all = await Promise.all((await idsFound(api, {})).map((id) => api.peek(id)))
        async function finds(filter: Record<string, string>, isWanted: (each: Execution) => boolean): Promise<void> {
          const wanted = all.filter(isWanted).map(({ executionId }) => executionId)
          t.ok(wanted.length > 0)
          t.strictSame(await idsFound(api, filter), wanted, JSON.stringify(filter))
        }
        const kind = all.find(({ error }) => error)?.error?.kind ?? ''
        const sources = new Set(all.map(({ forkedFrom }) => forkedFrom))
        await finds({ errorKind: kind }, ({ error }) => error?.kind === kind)
        await finds({ forked: 'true' }, ({ executionId, forks }) => sources.has(executionId) && forks !== undefined)
        const since = all[Math.floor(all.length / 2)]?.startTime ?? ''
        await finds({ since, until: '2100-01-01' }, ({ startTime }) => startTime >= since)
        for (const q of ['stock', 'judge', 'e'])
          await finds({ q: q.toUpperCase() }, ({ inputs, labels, finalResult }) =>
            JSON.stringify([inputs, labels, finalResult]).toLowerCase().includes(q),
          )

        const total = all.reduce((sum, { usage }) => sum + usage.inputTokens, 0)
        for (const groupBy of ['model', 'model', 'workflow', 'day', 'label:case']) {
          const rows = await inputTokensBy(api, `groupBy=${groupBy}`)
          t.equal(
            rows.reduce((sum, [, tokens]) => sum + tokens, 0),
            total,
            groupBy,
          )
        }
        const models = (await inputTokensBy(api, 'groupBy=model')).map(([key]) => key)
        t.ok(models.length > 1 && models.every((model) => model?.startsWith('local/')), models.join())
      },
    )
  }
}
