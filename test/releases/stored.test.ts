// What a release stored opens, whole, in every later one.
import t from 'tap'
import { dataOf, type Json } from '../support/api.js'
import { readJsonRecord, readRecord, RELEASES } from './records.js'
import { finishAll, openToRead } from './reopen.js'

for (const release of RELEASES) {
  const database = readRecord(release, 'stepgate.db')

  t.test(`the database of ${release} reads as it did then, but for added fields`, async (t) => {
    const then = readJsonRecord<Json>(release, 'readings.json')
    const api = await openToRead(t, database)
    for (const [path, data] of Object.entries(then)) t.hasStrict(dataOf(await api.get(path)), data, path)
  })

  t.test(`the executions that ${release} left end as they would have, with no call made twice`, async (t) => {
    t.hasStrict(await finishAll(t, database), readJsonRecord(release, 'endings.json'))
  })
}
