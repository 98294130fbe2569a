import type { VNode } from 'preact'
import { useEffect, useMemo, useState } from 'preact/hooks'
import { stringify } from 'yaml'
import { type Problem, StepgateError } from '../../client/index.js'
import { DEFAULT_LIMITS } from '../../kernel/limits.js'
import { readYaml, type YamlReading } from '../../text/yaml.js'
import { useAction } from '../state/actions.js'
import { navigate } from '../state/router.js'
import { client } from '../state/session.js'
import { Card, Empty, Failure, Status } from '../ui/basics.js'
import { CodeEditor, type Finding } from './code-editor.js'
import { type Kind, type Revision, save } from './kinds.js'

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

async function check(kind: Kind, text: string): Promise<Finding[]> {
  const { value, slips, lineOf } = read(kind, text)
  if (slips.length > 0) return slips.map((slip) => ({ ...slip, severity: 'error' }))
  const placed = (problems: Problem[], severity: Finding['severity']): Finding[] =>
    problems.map(({ path, message }) => ({ line: lineOf(path.slice(`/${kind.folder}/0`.length)), message, severity }))
  try {
    const { problems, warnings } = (await client.validateDefinitions({ [kind.folder]: [value] })).data
    return [...placed(problems, 'error'), ...placed(warnings, 'warning')]
  } catch (error) {
    if (error instanceof StepgateError && error.details.length > 0) return placed(error.details, 'error')
    throw error
  }
}

export function Editor({ kind, from }: { kind: Kind; from?: Revision }): VNode {
  const initial = useMemo(() => (from ? toYaml(from.definition) : kind.starter), [])
  const [text, setText] = useState(initial)
  const [findings, setFindings] = useState<Finding[]>()
  const action = useAction()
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
  }, [text])

  async function store(): Promise<void> {
    const {
      value,
      slips: [slip],
    } = read(kind, text)
    if (slip) throw new Error(`Line ${slip.line}: ${slip.message}`)
    navigate(`definitions/${kind.folder}/${await save(kind, value, from)}`)
  }
  return (
    <div class="columns editing">
      <Card
        title={from ? `Editing revision ${from.revision}` : 'YAML'}
        aside={
          <button class="primary" onClick={() => action.run(store)}>
            Save
          </button>
        }
      >
        <Failure error={action.error} />
        <CodeEditor initial={initial} findings={findings} onChange={setText} />
        <p class="muted">It is stored as data, so comments are not kept.</p>
      </Card>
      <Card title="Problems">
        <div aria-live="polite">
          {findings?.length === 0 && <Empty>None found.</Empty>}
          <ul class="findings">
            {findings
              ?.toSorted((a, b) => a.line - b.line)
              .map(({ line, message, severity }) => (
                <li>
                  <Status of={severity} /> <strong>Line {line}:</strong> {message}
                </li>
              ))}
          </ul>
        </div>
      </Card>
    </div>
  )
}
