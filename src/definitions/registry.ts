// The kinds of definition. The command line, the folders, the editors' schemas and the wiring all take them from here.
import { ENVELOPE_FILES, envelopeKind } from '../envelopes/kind.js'
import { GATE_FILES, gateKind } from '../gates/kind.js'
import type { Configured } from '../gates/link.js'
import { withHooks } from '../hooks/listeners.js'
import type { Hook } from '../hooks/schema.js'
import type { RunJob } from '../kernel/job.js'
import { mapValues } from '../kernel/json.js'
import { PROMPT_FILES, promptKind } from '../prompts/kind.js'
import { SUITE_FILES, suiteKind } from '../suites/kind.js'
import { SCHEMA_FILES, schemaKind } from '../templates/kind.js'
import { WORKFLOW_FILES, workflowKind } from '../workflows/kind.js'
import type { LinkDefinition } from '../workflows/link.js'
import type { Kind, KindOfFile } from './kind.js'
import type { KindName } from './references.js'

/** What the kinds need of a service, to review a definition. */
interface Reviewing {
  run: RunJob
  link: LinkDefinition
  configured: Configured
  hooks: Record<string, Hook>
  toolOwner: (name: string) => Promise<string | undefined>
}

interface Entry {
  files: KindOfFile
  /** The keys that tell a file of this kind, outside the folder of any. */
  identifyingKeys: string[]
  create: (reviewing: Reviewing) => Kind
}

const REGISTRY: Record<KindName, Entry> = {
  workflow: {
    files: WORKFLOW_FILES,
    identifyingKeys: ['steps'],
    create: ({ run, link, toolOwner, hooks }) => withHooks(workflowKind(run, link, toolOwner), hooks),
  },
  gate: {
    files: GATE_FILES,
    identifyingKeys: ['requirements'],
    create: ({ run, configured }) => gateKind(run, configured),
  },
  envelope: { files: ENVELOPE_FILES, identifyingKeys: ['sections'], create: ({ run }) => envelopeKind(run) },
  schema: { files: SCHEMA_FILES, identifyingKeys: ['fields'], create: ({ run }) => schemaKind(run) },
  prompt: {
    files: PROMPT_FILES,
    identifyingKeys: ['template'],
    create: ({ run, configured, link }) => promptKind(run, configured.models, link),
  },
  suite: { files: SUITE_FILES, identifyingKeys: ['cases', 'casesFile'], create: ({ run }) => suiteKind(run) },
}

export const KINDS: KindOfFile[] = Object.values(REGISTRY).map(({ files }) => files)

export const KINDS_BY_KEY = new Map(
  Object.values(REGISTRY).flatMap(({ files, identifyingKeys }) => identifyingKeys.map((key) => [key, files] as const)),
)

export const kindNamed = (name: KindName): KindOfFile => REGISTRY[name].files

export function createKinds(reviewing: Reviewing): Record<KindName, Kind> {
  return mapValues(REGISTRY, ({ create }) => create(reviewing)) as Record<KindName, Kind>
}
