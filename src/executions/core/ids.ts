// How child executions and tasks are named. The log holds these names.

/** A child's id is its root's with a number, so reading one needs no lookup. */
export function childIdOf(rootId: string, number: number): string {
  return `${rootId}.${number}`
}

export function rootIdOf(executionId: string): string {
  return executionId.replace(/\..*/s, '')
}

/** A task's id holds its root execution's, so that an answer finds its way with no lookup. */
export function taskIdOf(rootId: string, number: number): string {
  return `${rootId.replace(/^exec/, 'task')}.${number}`
}

export function parseTaskId(taskId: string): { rootId: string; number: number } {
  const [base = '', number] = taskId.split('.')
  return { rootId: base.replace(/^task/, 'exec'), number: Number(number) }
}
