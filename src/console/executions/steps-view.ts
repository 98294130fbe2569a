import type { Execution, Output } from '../../client/index.js'
import { AWAITED } from '../../kernel/hold-wording.js'

export type Step = Output<'getExecutionGraph'>['steps'][number]

export interface StepsView {
  execution: Execution
  steps: Step[]
  chosen?: string
}

/** Its duration is only what it was when it was read. */
export const isOpen = (status: string): boolean => status === 'running' || status === 'waiting'

type Standing = Pick<Execution['stepResults'][string], 'waitingFor'>

/** Nothing for a step or an item that is not held. */
export const whyHeld = ({ waitingFor }: Standing = {}): string | undefined =>
  waitingFor && `waits for ${AWAITED[waitingFor]}`

export const hrefOf = ({ executionId }: Execution, stepId: string, view?: string): string =>
  `executions/${executionId}?${view ? `view=${view}&` : ''}step=${stepId}`
