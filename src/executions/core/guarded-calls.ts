// What the state holds of a model's guarded calls. The rules that they go by are in guarding.ts.
import { lineageOf, type Run, runAt, type State } from './state.js'
import type { Event, GuardedCall, Ref, Verdict } from './stored.js'

const fieldsOf = (call: Ref | undefined): [string, Ref][] => (call && 'fields' in call ? call.fields : [])

export function fieldOf(call: Ref | undefined, field: keyof GuardedCall): Ref {
  return fieldsOf(call).find(([name]) => name === field)?.[1] ?? null
}

export function withField(call: Ref | undefined, field: keyof GuardedCall, value: Ref): Ref {
  return { fields: [...fieldsOf(call).filter(([name]) => name !== field), [field, value]] }
}

/** How many of the step's calls the gate has turned down. */
export function refusalsBy(state: State, call: Run, { gateId }: Verdict): number {
  return runAt(state, call.parent).refusals?.[`/${gateId}`] ?? 0
}

export function countGuardedCall(state: State, call: Run): void {
  const step = runAt(state, call.parent)
  step.guardedCalls = (step.guardedCalls ?? 0) + 1
}

export function evolveGuardedCall(state: State, call: Run, event: Event<'call.refused' | 'call.approved'>): void {
  if (event.type === 'call.refused') {
    const refusals = (runAt(state, call.parent).refusals ??= {})
    for (const gateId of event.gateIds) refusals[`/${gateId}`] = (refusals[`/${gateId}`] ?? 0) + 1
    return
  }
  call.wasApproved = true
  if (event.arguments) call.prepared = withField(call.prepared, 'arguments', event.arguments)
  if (event.note) call.prepared = withField(call.prepared, 'note', event.note)
}

/** Whether the run is inside a lent workflow. In a fork the model may want something else at the same path. */
export function isLent(state: State, run: Run): boolean {
  return lineageOf(state, run).some(({ part }) => part === 'guardedCall')
}
