// Gives the files of mcp-cli their ids, and puts together the workflow of each.
import { dirname, parse } from 'node:path'
import { isObject, type JsonObject } from '../../kernel/json.js'
import { quote } from '../../kernel/wording.js'
import type { WorkflowDefinition } from '../../workflows/schema.js'
import type { Step } from '../../workflows/step-schemas.js'
import type { Entry } from '../entry.js'
import { type Imported, type Importing, labelsOf } from '../imported.js'
import { claimId, claims, Directory, toId } from '../names.js'
import { answerOf, output } from '../nunjucks/liquid.js'
import { attempt } from '../report.js'
import { type Callee, type Flow, variablesRead } from './flow.js'
import { readFailing, readProvider, readSettings } from './settings.js'
import { isStep } from './steps.js'
import { convertTemplateSteps } from './template.js'
import { convertWorkflowSteps, isWorkflow } from './workflow.js'

/** Other files have `steps` too, our own among them, so what the steps do is what tells. */
export function isMcpCli(document: Entry): boolean {
  if (!isObject(document.value)) return false
  const { $schema, steps, loops } = document.value
  if (String($schema).startsWith('workflow/')) return true
  return document.has('name') && [steps, loops].some((list) => Array.isArray(list) && list.some(isStep))
}

const nameOfFile = (document: Entry): string => document.at('name').text() ?? parse(document.file).name

/** A file is called by its name or by its path, which may start at a folder that we know nothing of. */
function findCallee(naming: Entry, callees: Directory<Callee>): Callee | undefined {
  const name = naming.text()
  if (name === undefined) return undefined
  const last =
    name
      .replace(/\.ya?ml$/i, '')
      .split(/[/\\]/)
      .at(-1) ?? name
  const found = callees.find(name, dirname(naming.file)) ?? callees.find(last.normalize(), dirname(naming.file))
  if (!found) naming.report(`The workflow ${quote(name)} is not among those imported. Register it before running this.`)
  return found ?? { id: toId(name), readsLoop: false }
}

function startFlow(document: Entry, id: string, callees: Directory<Callee>, importing: Importing): Flow {
  const config = document.at('config')
  const settings = document.has('execution') ? document.at('execution') : config.at('defaults')
  return {
    id,
    importing,
    claimStepId: claims(),
    variables: new Map([
      ...config
        .at('variables')
        .members()
        .map(([name, value]) => [name, value.take() ?? ''] as const),
      ...document
        .at('env')
        .members()
        .map(([name, value]) => [name, value.text() ?? ''] as const),
    ]),
    defaults: readSettings(settings, {}),
    provider: readProvider(settings),
    failing: readFailing(config),
    findCallee: (naming) => findCallee(naming, callees),
    rounds: [],
  }
}

function inputSchemaOf(steps: Step[], { variables }: Flow): JsonObject | undefined {
  const names = [...new Set([...variablesRead('inputs', steps), ...variables.keys()])]
  const properties = Object.fromEntries(names.map((name) => [name, { default: variables.get(name) ?? '' }]))
  return names.length > 0 ? { type: 'object', properties } : undefined
}

function convertFile(document: Entry, flow: Flow): WorkflowDefinition[] {
  const { steps, lastId } = isWorkflow(document)
    ? convertWorkflowSteps(document, flow)
    : convertTemplateSteps(document, flow)
  if (lastId === undefined)
    return document.leaveOut(`the workflow ${quote(flow.id)}`, 'It has no step that can be imported.') ?? []
  const { metadata, ...labels } = labelsOf(document)
  document.at('$schema').take()
  const defaults = Object.keys(flow.defaults).length > 0 ? flow.defaults : undefined
  const inputSchema = inputSchemaOf(steps, flow)
  return [
    { id: flow.id, ...labels, inputSchema, defaults, steps, result: output(answerOf(lastId)), metadata },
    ...flow.rounds,
  ]
}

export function convertMcpCli(documents: Entry[], importing: Importing): Imported[] {
  const callees = new Directory<Callee>()
  const files = documents.map((document) => {
    const id = claimId(importing.ids.workflow, nameOfFile(document), document)
    const callee = { id, readsLoop: /\bloop\.\w/.test(JSON.stringify(document.value)) }
    callees.add(nameOfFile(document), dirname(document.file), callee)
    return { document, callee }
  })
  for (const { document, callee } of files)
    callees.add(parse(document.file).name.normalize(), dirname(document.file), callee)

  return files.flatMap(({ document, callee: { id } }) =>
    attempt<Imported>(document.place, importing.library.report, () =>
      convertFile(document, startFlow(document, id, callees, importing)).map((definition) => ({
        kind: 'workflow',
        definition,
        from: document.place,
      })),
    ),
  )
}
