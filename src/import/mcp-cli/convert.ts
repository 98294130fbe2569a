// Gives the files of mcp-cli their ids, and puts together the workflow of each.
import { dirname, parse } from 'node:path'
import { isObject, type JsonObject } from '../../kernel/json.js'
import { quote } from '../../kernel/wording.js'
import type { WorkflowDefinition } from '../../workflows/schema.js'
import type { Step } from '../../workflows/step-schemas.js'
import type { Entry } from '../entry.js'
import { commonFieldsOf, type ImportContext, type Imported } from '../imported.js'
import { claimId, claims, NameIndex, toId } from '../names.js'
import { answerOf, output } from '../nunjucks/liquid.js'
import { reportingErrors } from '../report.js'
import { type Callee, type FileContext, variablesRead } from './context.js'
import { readFailurePolicy, readProvider, readSettings } from './settings.js'
import { isStep } from './steps.js'
import { convertTemplateSteps } from './template.js'
import { convertWorkflowSteps, isWorkflow } from './workflow.js'

/** Other files have `steps` too, our own among them, so the format is told by what the steps do. */
export function isMcpCli(document: Entry): boolean {
  if (!isObject(document.value)) return false
  const { $schema, steps, loops } = document.value
  if (String($schema).startsWith('workflow/')) return true
  return document.has('name') && [steps, loops].some((list) => Array.isArray(list) && list.some(isStep))
}

const nameOfFile = (document: Entry): string => document.at('name').text() ?? parse(document.file).name

/** A file is called by its name or by its path, which may start at a folder that we know nothing of. */
function findCallee(naming: Entry, callees: NameIndex<Callee>): Callee | undefined {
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

function contextOf(document: Entry, id: string, callees: NameIndex<Callee>, importing: ImportContext): FileContext {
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
    policy: readFailurePolicy(config),
    findCallee: (naming) => findCallee(naming, callees),
    rounds: [],
  }
}

function inputSchemaOf(steps: Step[], { variables }: FileContext): JsonObject | undefined {
  const names = [...new Set([...variablesRead('inputs', steps), ...variables.keys()])]
  const properties = Object.fromEntries(names.map((name) => [name, { default: variables.get(name) ?? '' }]))
  return names.length > 0 ? { type: 'object', properties } : undefined
}

function convertFile(document: Entry, file: FileContext): WorkflowDefinition[] {
  const { steps, lastId } = isWorkflow(document)
    ? convertWorkflowSteps(document, file)
    : convertTemplateSteps(document, file)
  if (lastId === undefined)
    return document.leaveOut(`the workflow ${quote(file.id)}`, 'It has no step that can be imported.') ?? []
  const { metadata, ...fields } = commonFieldsOf(document)
  document.at('$schema').take()
  const defaults = Object.keys(file.defaults).length > 0 ? file.defaults : undefined
  const inputSchema = inputSchemaOf(steps, file)
  return [
    { id: file.id, ...fields, inputSchema, defaults, steps, result: output(answerOf(lastId)), metadata },
    ...file.rounds,
  ]
}

export function convertMcpCli(documents: Entry[], importing: ImportContext): Imported[] {
  const callees = new NameIndex<Callee>()
  const files = documents.map((document) => {
    const id = claimId(importing.ids.workflow, nameOfFile(document), document)
    const callee = { id, readsLoop: /\bloop\.\w/.test(JSON.stringify(document.value)) }
    callees.add(nameOfFile(document), dirname(document.file), callee)
    return { document, callee }
  })
  for (const { document, callee } of files)
    callees.add(parse(document.file).name.normalize(), dirname(document.file), callee)

  return files.flatMap(({ document, callee: { id } }) =>
    reportingErrors<Imported>(document.place, importing.library.report, () =>
      convertFile(document, contextOf(document, id, callees, importing)).map((definition) => ({
        kind: 'workflow',
        definition,
        from: document.place,
      })),
    ),
  )
}
