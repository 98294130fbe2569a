// A definition as YAML, and what is wrong with it at which line.
import type { VNode } from 'preact'
import { useEffect, useState } from 'preact/hooks'
import { stringify } from 'yaml'
import { type Problem, StepgateError } from '../../client/index.js'
import { isObject, type JsonObject } from '../../kernel/json.js'
import { DEFAULT_LIMITS } from '../../kernel/limits.js'
import { withoutPosition } from '../../text/position.js'
import { readYaml, type YamlReading } from '../../text/yaml.js'
import { isOnline } from '../state/connection.js'
import { client } from '../state/session.js'
import { Card, Empty, Status } from '../ui/basics.js'
import type { Finding } from './code-editor.js'
import type { Kind } from './kinds.js'

const CHECK_AFTER_MS = 400

export const toYaml = (definition: unknown): string =>
  stringify(definition, { lineWidth: 0, aliasDuplicateObjects: false })

function read(kind: Kind, text: string): YamlReading {
  const verbatim = [
    [...kind.identityPath, 'id'],
    [...kind.identityPath, 'version'],
    ['steps', '*', 'id'],
    ['requirements', '*', 'id'],
  ]
  return readYaml(text, verbatim, DEFAULT_LIMITS)
}

/** Parses a definition, and throws its first syntax error. */
export function fromYaml(kind: Kind, text: string): JsonObject {
  const { value, slips } = read(kind, text)
  const [slip] = slips
  if (slip) throw new Error(`Line ${slip.line}: ${slip.message}`)
  if (!isObject(value)) throw new Error('A definition is a YAML map, with a key such as `id`.')
  return value
}

async function check(kind: Kind, text: string): Promise<Finding[]> {
  const { value, slips, lineOf } = read(kind, text)
  if (slips.length > 0) return slips.map((slip) => ({ ...slip, severity: 'error' }))
  const placed = (problems: Problem[], severity: Finding['severity']): Finding[] =>
    problems.map(({ path, message }) => ({
      line: lineOf(path.slice(`/${kind.folder}/0`.length), message),
      // The template's own line number would contradict the editor's.
      message: withoutPosition(message),
      severity,
    }))
  try {
    const { problems, warnings } = (await client.validateDefinitions({ [kind.folder]: [value] })).data
    return [...placed(problems, 'error'), ...placed(warnings, 'warning')]
  } catch (error) {
    if (error instanceof StepgateError && error.details.length > 0) return placed(error.details, 'error')
    throw error
  }
}

/** Undefined while the text could not be checked. */
export function useFindings(kind: Kind, text: string): Finding[] | undefined {
  const [findings, setFindings] = useState<Finding[]>()
  const isConnected = isOnline.use()
  useEffect(() => {
    let isCurrent = true
    const timer = setTimeout(
      () =>
        void check(kind, text)
          .catch(() => undefined)
          .then((found) => isCurrent && setFindings(found)),
      CHECK_AFTER_MS,
    )
    return () => {
      isCurrent = false
      clearTimeout(timer)
    }
  }, [text, isConnected])
  return findings
}

export function Findings({ of }: { of?: Finding[] }): VNode {
  return (
    <Card title="Problems">
      <div aria-live="polite">
        {of?.length === 0 && <Empty>None found.</Empty>}
        <ul class="findings">
          {of
            ?.toSorted((a, b) => a.line - b.line)
            .map(({ line, message, severity }) => (
              <li>
                <Status of={severity} /> <strong>Line {line}:</strong> {message}
              </li>
            ))}
        </ul>
      </div>
    </Card>
  )
}
