import Type, { type Static } from 'typebox'
import { IDENTITY, Metadata } from '../definitions/kind.js'
import { FAULT_KINDS } from '../kernel/faults.js'
import { Choice, Dictionary, Either, OpenObject, Reference, Share, Strict } from '../kernel/shapes.js'

export const MOST_CASES = 10_000

export const Mock = Strict(
  {
    result: Type.Optional(Type.Unknown()),
    results: Type.Optional(
      Type.Array(Type.Unknown(), {
        minItems: 1,
        description: 'One for each attempt, repair or item. The last repeats.',
      }),
    ),
    error: Type.Optional(Choice(FAULT_KINDS)),
    errors: Type.Optional(
      Type.Array(Type.Union([Choice(FAULT_KINDS), Type.Null()]), {
        description: 'Beside `results`: where this has a failure, that takes the place of the result.',
      }),
    ),
    toolCalls: Type.Optional(
      Type.Array(
        Strict({
          tool: Type.String({ description: "`server/tool`, or a lent workflow's name." }),
          arguments: Type.Optional(OpenObject('')),
        }),
        { description: 'For a prompt step: what its model calls before it answers, one in each round.' },
      ),
    ),
    response: Type.Optional(
      Strict(
        { status: Type.Integer({ minimum: 200, maximum: 599 }), headers: Type.Optional(Dictionary(Type.String())) },
        { description: 'For an `http` step or check; a 200 with no headers by default.' },
      ),
    ),
  },
  { description: 'One of `result`, `results` and `error`.' },
)
export type Mock = Static<typeof Mock>

const Mocks = Dictionary(Mock, { description: "By a step's id, `step/inner-step`, `step/gate` or `server/tool`." })
export const Expectations = Either(Type.String(), Type.Array(Type.String()), {
  description: 'A condition, or a list of them, over `result`, `error`, `steps`, `inputs` and `metadata`.',
})

export const SuiteCase = Strict({
  id: Type.Optional(Type.String({ minLength: 1, maxLength: 200, description: 'By default its number, from 1.' })),
  inputs: Type.Optional(OpenObject('')),
  metadata: Type.Optional(OpenObject('For `expect` and the gates.')),
  expect: Type.Optional(Expectations),
  status: Type.Optional(Choice(['completed', 'failed'], { description: '`completed` by default.' })),
  mocks: Type.Optional(Mocks),
  content: Type.Optional(Type.Unknown({ description: "In a gate's suite: what it judges." })),
  passes: Type.Optional(Type.Boolean({ description: "In a gate's suite: the right verdict." })),
})
export type SuiteCase = Static<typeof SuiteCase>

export const SuiteDefinition = Strict({
  ...IDENTITY,
  workflowId: Type.Optional(Reference('What is tested: one of `workflowId`, `promptId` and `gateId`.')),
  promptId: Type.Optional(Reference('')),
  gateId: Type.Optional(Reference('')),
  minPassRate: Type.Optional(Share),
  maxRegressions: Type.Optional(Type.Integer({ minimum: 0 })),
  gates: Type.Optional(Type.Array(Reference(''), { description: "They judge each case's result." })),
  expect: Type.Optional(Expectations),
  mocks: Type.Optional(Mocks),
  live: Type.Optional(Type.Array(Type.String(), { description: 'The steps and tools that are really called.' })),
  cases: Type.Array(SuiteCase, { minItems: 1, maxItems: MOST_CASES }),
  metadata: Type.Optional(Metadata),
})
export type SuiteDefinition = Static<typeof SuiteDefinition>

const CaseInFile = Strict({
  ...SuiteCase.properties,
  files: Type.Optional(
    Dictionary(Either(Type.String(), Type.Array(Type.String())), {
      description: 'Inputs that are files beside this one: a path, or a list of paths.',
    }),
  ),
})

export const SuiteFile = Strict({
  ...SuiteDefinition.properties,
  cases: Type.Optional(Type.Array(CaseInFile, { minItems: 1, maxItems: MOST_CASES })),
  casesFile: Type.Optional(Type.String({ description: 'A CSV or JSON Lines file of cases, beside this file.' })),
})
