import type { Execution, Output } from '../../client/index.js'

export type Step = Output<'getExecutionGraph'>['steps'][number]

export interface StepsView {
  execution: Execution
  steps: Step[]
  chosen?: string
}

/** Its duration is only what it was when it was read. */
export const isOpen = (status: string): boolean => status === 'running' || status === 'waiting'

export const hrefOf = ({ executionId }: Execution, stepId: string, view?: string): string =>
  `executions/${executionId}?${view ? `view=${view}&` : ''}step=${stepId}`
