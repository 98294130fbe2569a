// `stepgate/client` as another project sees it. What it exports is a promise to that project.
import { execFile } from 'node:child_process'
import { mkdirSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { promisify } from 'node:util'
import t from 'tap'
import * as library from '#src/client/index.js'
import { packagePath } from '#src/kernel/package.js'
import { plainNode } from '../support/process.js'
import { writeFiles } from '../support/service.js'

const USER = `
import { createClient, createResponseMatcher, ErrorCode, isSuccessEnvelope, StepgateError } from 'stepgate/client'
import type {
  BaseResponseEnvelope, CallOptions, ChatEvent, ChatMessage, Client, ClientOptions, Envelope, ErrorEnvelope, Execution,
  ExecutionEvent, ExecutionSummary, Gate, Input, OperationName, Output, Pages, PaginatedEnvelope, Pagination, Problem, Prompt, RateLimit,
  ReplyContext, ResponseEnvelope, ResponseEnvelopeBuilder, ResponseMatcher, ResponseMeta, ResponseSchema, Step,
  StreamingEnvelope, SuccessEnvelope, Task, Workflow,
} from 'stepgate/client'

declare const apiKey: string | undefined
declare const signal: AbortSignal | undefined
const client = createClient({ baseUrl: 'http://127.0.0.1:3000', apiKey, fetch })

const step: Step = { id: 'ask', type: 'prompt', config: { prompt: 'Why?' } }
await client.createWorkflow({ definition: { id: 'why', steps: [step] } }, { signal })
const execution: Execution = (await client.executeWorkflow({ workflowId: 'why', inputs: { n: 1 } })).data
const summary: ExecutionSummary = (await client.minimal.pauseExecution({ executionId: execution.executionId })).data
const tasks: Task[] = execution.tasks
for await (const task of client.listTasks()) tasks.push(task)

declare const envelope: ResponseEnvelope<number>
const count: number | undefined = isSuccessEnvelope(envelope) ? envelope.data : undefined
const said: number | string = createResponseMatcher(envelope).onSuccess((data) => data).otherwise(() => 'none')
const isMissing = (error: unknown) => error instanceof StepgateError && error.code === ErrorCode.NOT_FOUND

// @ts-expect-error
console.log((await client.minimal.getExecution({ executionId: 'any' })).data.tasks)
// @ts-expect-error
await client.executeWorkflow({ inputs: {} })
// @ts-expect-error
const mistyped: Step = { id: 'nap', type: 'wait', config: { prompt: 'Why?' } }
`

t.test('its values are these', async (t) => {
  t.strictSame(Object.keys(library), [
    'ConnectionError',
    'ErrorCode',
    'StepgateError',
    'createClient',
    'createResponseEnvelopeBuilder',
    'createResponseMatcher',
    'isErrorEnvelope',
    'isPaginatedEnvelope',
    'isStreamingEnvelope',
    'isSuccessEnvelope',
    'validateEnvelope',
    'validateOperationResponseOrThrow',
  ])
})

t.test("its types serve the strictest project, in a browser's too", async (t) => {
  const compilerOptions = {
    strict: true,
    exactOptionalPropertyTypes: true,
    noUncheckedIndexedAccess: true,
    verbatimModuleSyntax: true,
    module: 'nodenext',
    lib: ['es2022', 'dom'],
    types: [],
    skipDefaultLibCheck: true,
    noEmit: true,
  }
  const project = writeFiles({ 'user.mts': USER, 'tsconfig.json': { compilerOptions } })
  mkdirSync(join(project, 'node_modules'))
  symlinkSync(packagePath(''), join(project, 'node_modules/stepgate'))
  const words = plainNode([packagePath('node_modules/typescript/bin/tsc'), '--project', project])
  const { stdout } = await promisify(execFile)('sh', words).catch((error: Error & { stdout?: string }) => ({
    stdout: error.stdout || error.message,
  }))
  t.equal(stdout, '')
})

t.test('it loads nothing of the server', async (t) => {
  const words = plainNode(['--input-type=module', '--eval', "import 'stepgate/client'"], 'export NODE_DEBUG=esm')
  const { stderr } = await promisify(execFile)('sh', words, { cwd: packagePath('') })
  t.strictSame([...new Set(stderr.match(/(?<=node_modules\/|\/dist\/)[\w@-]+(?=\/)/g))].toSorted(), [
    'client',
    'eventsource-parser',
  ])
})
