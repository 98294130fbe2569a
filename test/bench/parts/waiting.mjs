// An execution that waits must cost neither memory nor time at a start.
import { randomBytes } from 'node:crypto'
import { judge, short, show, time } from '../figures.mjs'
import { judgeRestarts, residentMib } from '../restarts.mjs'
import { BenchService } from '../service.mjs'

const WAITING = 10_000
const definition = { id: 'ask', steps: [{ id: 'ok', type: 'approval', config: { expiresIn: 86_400_000 } }] }

export async function run() {
  console.log('10,000 executions waiting on an approval, against none')
  const sides = []
  for (const count of [0, WAITING]) {
    const service = await new BenchService().launch()
    await service.post('/workflows', { definition })
    await time(count, 32, () =>
      service.post('/workflows/ask/execute', { inputs: { text: randomBytes(4000).toString('hex') } }),
    )
    sides.push({ count, service, mib: await residentMib(service) })
  }
  const [none, many] = sides
  show('Resident MiB, right after starting them all', `${short(many.mib)}, against ${short(none.mib)}`)
  judge('Times the resident memory, with no restart', many.mib / none.mib, { atMost: 1.3 })
  await judgeRestarts(sides, '/executions?status=waiting', 'waiting')
}
