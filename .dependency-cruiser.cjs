// The import rules of docs/architecture.md.
const TRANSPORTS = '^src/(http|mcp|cli|console)/'
const STORES = '^src/db/|store\\.ts$'
const SERVICES = '(service|reader|catalog|folders|driver)\\.ts$'

/** The rules of each context, and the engine. What they import at run time must be pure too. */
const PURE = [
  '^src/executions/(core|steps)/',
  '^src/text/',
  '^src/template-runner/',
  '^src/gates/(requirements/|grounding/|(score|subject|detectors|judge|link|content-templates|outside-check|jobs)\\.ts)',
  '^src/workflows/(?!service|kind)',
  '^src/envelopes/(adapt|inspect|jobs)\\.ts',
  '^src/templates/(fields|generate|jobs)\\.ts',
  '^src/prompts/(arguments|compose|given-messages|inspect|to-workflow)\\.ts',
  '^src/definitions/(kind|references|rules)\\.ts',
  '^src/kernel/(actor|cache|clock|errors|faults|holds|job|json|limits|problems|shapes|surely-fits|validation|wording)\\.ts',
  '^src/tools/toolbox\\.ts',
  '^src/executions/runner\\.ts',
  '^src/models/(attachments|directory|options|relayed|usage)\\.ts',
  '^src/(gates|envelopes|templates|prompts|tools|triggers)/schema\\.ts',
  '^src/suites/(cases|inspect|schema|statistics)\\.ts',
]
const PURE_PACKAGES =
  '@exodus/bytes|ajv|ajv-formats|big.js|fastest-levenshtein|franc|gpt-tokenizer|jsonrepair|liquidjs|lru-cache|markdown-it|papaparse|porter2|re2js|typebox|yaml'

const rule = (name, from, to) => ({ name, severity: 'error', from, to })

module.exports = {
  forbidden: [
    rule('no-cycles', {}, { circular: true, viaOnly: { dependencyTypesNot: ['type-only'] } }),
    // The types of a step and of a node are derived from the step types, which are written in terms of them.
    rule('no-cycles-of-types', {}, { circular: true, viaOnly: { pathNot: '^src/executions/steps/' } }),
    rule('resolvable', {}, { couldNotResolve: true }),
    rule(
      'declared-packages-only',
      // The console's packages are bundled into it, Temporal's are optional peers, and the bundler is a build tool.
      { pathNot: '^src/(console/|executions/temporal/|bundle\\.mjs)' },
      { dependencyTypes: ['npm-no-pkg', 'npm-dev'], dependencyTypesNot: ['type-only'] },
    ),
    rule('fastify-only-in-http', { pathNot: '^src/http/' }, { path: 'node_modules/(fastify|@fastify)/' }),
    rule(
      'mcp-server-only-in-mcp',
      { pathNot: '^src/mcp/' },
      { path: 'node_modules/@modelcontextprotocol/(server|node)' },
    ),
    rule(
      'sql-only-in-stores',
      { pathNot: STORES },
      { path: 'node_modules/(kysely|better-sqlite3|pg)/|^src/db/tables' },
    ),
    rule(
      'transports-know-operations-only',
      { path: TRANSPORTS },
      { path: [STORES, SERVICES], pathNot: `node_modules|${TRANSPORTS}` },
    ),
    rule('transports-are-the-top', { pathNot: [TRANSPORTS, '^src/(app|wiring|main)\\.ts'] }, { path: TRANSPORTS }),
    rule(
      'pure-stays-pure',
      { path: PURE },
      {
        pathNot: [...PURE, `node_modules/(${PURE_PACKAGES})/`, '^net$', '^src/kernel/first-use\\.ts'],
        dependencyTypesNot: ['type-only'],
      },
    ),
    // Two files take the tests for an IP address from it, and nothing else.
    rule('net-only-for-addresses', { path: PURE, pathNot: '(detectors|sensitive-data)\\.ts$' }, { path: '^net$' }),
    rule(
      'executions-compose-the-rest',
      { pathNot: '^src/(executions/|wiring\\.ts)' },
      { path: '^src/executions/', pathNot: '^src/executions/(steps/|core/stored\\.ts)' },
    ),
    // A prompt runs as a workflow. What a step needs of a prompt is its step type's to import.
    rule('workflows-know-no-prompts', { path: '^src/workflows/' }, { path: '^src/prompts/' }),
    // The configuration is put together from each context's schema, monitoring's included.
    rule('monitoring-knows-no-configuration', { path: '^src/monitoring/' }, { path: '^src/configuration/' }),
    rule('kernel-stands-alone', { path: '^src/kernel/' }, { path: '^src/(?!kernel/|client/(builder|envelopes))' }),
    rule('client-stands-alone', { path: '^src/client/' }, { pathNot: '^src/client/|node_modules/eventsource-parser/' }),
    rule(
      'console-is-a-client',
      { path: '^src/console/' },
      {
        path: '^src/(?!console/|client/(index|ids)|text/(data-url|exact-json|file-rules|files-in-text|plain|position|schema-fields|yaml)|kernel/(hold-wording|json|limits|wording))',
      },
    ),
    rule(
      'temporal-only-in-its-driver',
      { pathNot: '^src/executions/temporal/' },
      { path: 'node_modules/@temporalio/' },
    ),
    rule('hydration-library-stands-alone', { path: '^src/template-runner/' }, {}),
  ],
  options: {
    doNotFollow: { path: 'node_modules' },
    tsPreCompilationDeps: true,
    tsConfig: { fileName: 'tsconfig.json' },
    enhancedResolveOptions: { exportsFields: ['exports'], conditionNames: ['import', 'node', 'default', 'types'] },
  },
}
