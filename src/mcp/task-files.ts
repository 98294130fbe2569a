// A model that answers a task must be shown its attachments as files. As base64 they would only fill its window.
import type { ContentBlock } from '@modelcontextprotocol/server'
import { isObject } from '../kernel/json.js'
import { type DataFile, parseDataUrl } from '../text/data-url.js'
import { isExecution, MOST_TASKS } from './guidance.js'

function toBlock(dataUrl: string, index: number): ContentBlock {
  const { mediaType: mimeType, bytes } = parseDataUrl(dataUrl) as DataFile
  const data = Buffer.from(bytes).toString('base64')
  if (mimeType.startsWith('image/')) return { type: 'image', mimeType, data }
  return { type: 'resource', resource: { uri: `attachment:${index + 1}`, mimeType, blob: data } }
}

/** `data` may be an execution, a task, or anything else. */
export function filesOfTasks(data: unknown): ContentBlock[] {
  const isTask = isObject(data) && data.kind === 'prompt' && 'taskId' in data
  const tasks = isExecution(data) ? data.tasks.slice(0, MOST_TASKS) : isTask ? [data] : []
  return [...new Set(tasks.flatMap(({ attachments = [] }) => attachments as string[]))].map(toBlock)
}

export function withoutBase64(json: string): string {
  return json.replace(/;base64,[A-Za-z0-9+/=]+/g, ';base64,…')
}
