// What a suite says of one of its cases.
import { own } from '../kernel/json.js'
import type { Mock, SuiteCase, SuiteDefinition } from './schema.js'

export const caseIdOf = ({ id }: SuiteCase, index: number): string => id ?? String(index + 1)

export function mockOf(suite: SuiteDefinition, { mocks = {} }: SuiteCase, key: string): Mock | undefined {
  return own(mocks, key) ?? own(suite.mocks ?? {}, key)
}

export function expectationsOf(suite: SuiteDefinition, { expect = [] }: SuiteCase): string[] {
  return [suite.expect ?? [], expect].flat()
}
