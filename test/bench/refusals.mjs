// Passes each limit at its default, with the heap capped, and asks for /health meanwhile:
// `npm run bench:refusals -- [part of a case's name]`. It fails on a wrong answer, and marks a slow one.
import { setTimeout as sleep } from 'node:timers/promises'
import { refusalCases } from './refusal-cases.mjs'
import { BenchService, MACHINE } from './service.mjs'

const HEAP_MB = 512
const QUICK_MS = 1000
const [wanted = ''] = process.argv.slice(2)

const launch = () => new BenchService().launch({}, [`--max-old-space-size=${HEAP_MB}`])

async function timed(work) {
  const start = performance.now()
  const outcome = await work()
  return { outcome, ms: performance.now() - start }
}

async function slowestHealth(service, busy) {
  let isBusy = true
  const stop = () => (isBusy = false)
  busy.then(stop, stop)
  let slowest = 0
  do {
    const { outcome, ms } = await timed(() => service.send('GET', '/health'))
    if (outcome.status !== 200) throw new Error(`/health answered ${outcome.status}`)
    slowest = Math.max(slowest, ms)
    await sleep(10)
  } while (isBusy)
  return slowest
}

/** A request's refusal, or else the end of the execution that it began. */
function wordsOf({ status, error, data }) {
  if (error) return `${status} ${error.message} ${error.details.map(({ message }) => message).join(' ')}`
  return data.error ? `${data.error.kind} ${data.error.message}` : `${status} ${data.status}`
}

/** One wait is at most 55 s, which a busy machine can need for the longest execution that is allowed. */
async function lastWordOn(service, request) {
  let reply = await service.send('POST', ...request)
  while (reply.data?.status === 'running')
    reply = await service.send('GET', `/executions/${reply.data.executionId}?wait=55000`)
  return reply
}

async function measure(service, [name, expected, prepare, { copies = 1, dueMs = 0 } = {}]) {
  const request = await prepare(service)
  const sending = timed(() => Promise.all(Array.from({ length: copies }, () => lastWordOn(service, request))))
  const [{ outcome, ms }, healthMs] = await Promise.all([sending, slowestHealth(service, sending)])
  const answers = outcome.map(wordsOf)
  const wrong = answers.find((answer) => !expected.test(answer))
  if (wrong) throw new Error(wrong.slice(0, 200))
  const column = (time, allowed) => `${time.toFixed(0).padStart(6)} ms${time > allowed ? ' SLOW' : '     '}`
  const said = new Set(answers.map((answer) => expected.exec(answer)[0]))
  console.log(
    `${name.padEnd(48)} ${column(ms, dueMs + QUICK_MS)}  /health ${column(healthMs, QUICK_MS)}  ${[...said].join(', ')}`,
  )
}

console.log(`${MACHINE}; a heap of ${HEAP_MB} MB`)
let service = await launch()
for (const each of refusalCases) {
  const [name] = each
  if (!name.includes(wanted)) continue
  try {
    await measure(service, each)
  } catch (error) {
    console.log(`${name.padEnd(48)} WRONG: ${error.message}`)
    process.exitCode = 1
    await service.stop()
    service = await launch()
  }
}
await service.stop()
