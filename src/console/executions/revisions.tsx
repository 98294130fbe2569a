import type { VNode } from 'preact'
import type { Execution } from '../../client/index.js'
import { Card } from '../ui/basics.js'

const TITLES: Record<keyof Execution['revisions'], string> = {
  workflows: 'Workflows',
  prompts: 'Prompts',
  gates: 'Gates',
  envelopes: 'Envelopes',
  schemas: 'Response schemas',
}

/** The definitions that an execution uses, each linked to the revision that it started with. */
export function Revisions({ of: revisions }: { of: Execution['revisions'] }): VNode {
  const kinds = (Object.keys(TITLES) as (keyof typeof TITLES)[]).filter(
    (kind) => Object.keys(revisions[kind]).length > 0,
  )
  return (
    <Card title="Revisions">
      <dl class="facts">
        {kinds.map((kind) => (
          <div key={kind}>
            <dt>{TITLES[kind]}</dt>
            {Object.entries(revisions[kind]).map(([id, revision]) => (
              <dd key={id}>
                <a href={`definitions/${kind}/${id}?revision=${revision}`}>
                  {id}@{revision}
                </a>
              </dd>
            ))}
          </div>
        ))}
      </dl>
    </Card>
  )
}
