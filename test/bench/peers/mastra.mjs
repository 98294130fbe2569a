import { Mastra } from '@mastra/core'
import { createStep, createWorkflow } from '@mastra/core/workflows'
import { LibSQLStore } from '@mastra/libsql'
import { z } from 'zod'
import { serveTurns } from './serve-turns.mjs'

const storage = new LibSQLStore({ id: 'bench', url: `file:${process.argv[2]}` })
const anything = { inputSchema: z.any(), outputSchema: z.any() }
const sumOf = (given) => given.n ?? Object.values(given).reduce((sum, { n }) => sum + n, 0)

serveTurns((id, layers) => {
  let workflow = createWorkflow({ id, ...anything })
  for (const layer of layers) {
    const steps = layer.map((stepId) =>
      createStep({ id: stepId, ...anything, execute: async ({ inputData }) => ({ n: sumOf(inputData) + 1 }) }),
    )
    workflow = steps.length > 1 ? workflow.parallel(steps) : workflow.then(steps[0])
  }
  const stored = new Mastra({ workflows: { [id]: workflow.commit() }, storage, logger: false }).getWorkflow(id)
  return async (n) => (await (await stored.createRun()).start({ inputData: { n } })).result.n
})
