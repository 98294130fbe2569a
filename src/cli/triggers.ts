// `triggers`: lists them, or pauses or resumes one.
import type { Output } from '../client/index.js'
import type { CommonOptions, Connect } from './connection.js'
import { EXIT, wrongUsage } from './outcome.js'
import { printList } from './pages.js'
import { print, printJson, tabulate, tell } from './terminal.js'

type Trigger = Output<'listTriggers'>

export interface TriggersOptions extends CommonOptions {
  pause?: string
  resume?: string
}

const HEADINGS = ['WORKFLOW', 'TRIGGER', 'STARTS ON', 'NEXT', 'LAST EXECUTION']

function cellsOf(trigger: Trigger): string[] {
  const { workflowId, triggerId, hook, cron, timezone, paused, nextTime, lastExecutionId, lastStatus } = trigger
  return [
    workflowId,
    triggerId,
    hook ? `hook ${hook}` : `${cron} (${timezone})`,
    paused ? 'paused' : (nextTime ?? '-'),
    lastExecutionId ? `${lastExecutionId} (${lastStatus})` : '-',
  ]
}

function printTriggers(found: Trigger[]): void {
  if (found.length === 0) return tell('There are no triggers. A workflow lists its own under `triggers`.')
  print(tabulate([HEADINGS, ...found.map(cellsOf)]))
  for (const { workflowId, triggerId, error } of found)
    if (error) tell(`${workflowId}/${triggerId} could not start its workflow. ${error}`)
}

export function triggers(
  workflowId: string | undefined,
  { pause, resume, json }: TriggersOptions,
  connect: Connect,
): Promise<number> {
  const triggerId = pause ?? resume
  if (triggerId !== undefined && workflowId === undefined)
    throw wrongUsage('Name the workflow too, as in: stepgate triggers digest --pause morning')
  return connect('command', async ({ client }) => {
    if (triggerId !== undefined && workflowId !== undefined) {
      const envelope = await client[pause === undefined ? 'resumeTrigger' : 'pauseTrigger']({ workflowId, triggerId })
      if (json) printJson(envelope)
      else printTriggers([envelope.data])
      return EXIT.success
    }
    await printList((place) => client.listTriggers({ workflowId, ...place }), printTriggers, json)
    return EXIT.success
  })
}
