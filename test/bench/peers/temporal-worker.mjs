// A worker for the bare workflow, with the SDK's default settings.
import { fileURLToPath } from 'node:url'
import { DefaultLogger, NativeConnection, Runtime, Worker } from '@temporalio/worker'
import { request } from 'undici'

const [address, taskQueue, url] = process.argv.slice(2)
Runtime.install({ logger: new DefaultLogger('ERROR'), telemetryOptions: { logging: { filter: 'ERROR' } } })
const worker = await Worker.create({
  connection: await NativeConnection.connect({ address }),
  taskQueue,
  workflowsPath: fileURLToPath(new URL('temporal-workflow.mjs', import.meta.url)),
  activities: { call: async () => (await request(url)).body.text() },
})
process.on('disconnect', () => process.exit())
process.send('ready')
await worker.run()
