import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { packagePath } from '#src/kernel/package.js'
import type { Json } from './api.js'
import { plainNode } from './process.js'
import { writeFiles } from './service.js'

export const TOOL_TOKEN = 'token-of-the-test-tools'

/** The settings that start a Node program as an MCP server. */
export function nodeServer(path: string, ...words: string[]): { command: string; args: string[] } {
  return { command: 'sh', args: plainNode([packagePath(path), ...words]) }
}

/** Our own test server, and what its `note` tool has been told. */
export function testTools(HANGS_ON = ''): { settings: Json; notes: () => string[] } {
  const NOTES = join(writeFiles({}), 'notes')
  return {
    settings: { ...nodeServer('test/support/tool-server.mjs'), env: { NOTES, HANGS_ON, API_TOKEN: TOOL_TOKEN } },
    notes: () => (existsSync(NOTES) ? readFileSync(NOTES, 'utf8').trimEnd().split('\n') : []),
  }
}
