// The bare workflow: each call is an ordinary activity, and nothing is stored but Temporal's own history.
import { proxyActivities } from '@temporalio/workflow'

const { call } = proxyActivities({ startToCloseTimeout: '1 minute' })

export async function calls(count) {
  const answers = []
  while (answers.length < count) answers.push(await call())
  return answers
}

export function callsSideBySide(count) {
  return Promise.all(Array.from({ length: count }, () => call()))
}
