// The work that every side does. Each step adds 1 to the sum of its dependencies, and the first to the input.
import assert from 'node:assert/strict'

const names = (count, prefix) => Array.from({ length: count }, (_, index) => `${prefix}${index}`)

/** A graph is a list of layers, and each step depends on all of the layer before. */
export const chain = (length) => names(length, 's').map((id) => [id])
export const fan = (width) => [['first'], names(width, 'p'), ['join']]
export const GRAPHS = { chain: chain(10), fan: fan(100) }

/** Each run has an input of its own, so that nothing can be answered from a cache. */
let runs = 0

export function checked(layers, run) {
  return async () => {
    const input = ++runs * 1000
    const expected = layers.reduce((sum, layer) => layer.length * (sum + 1), input)
    assert.equal(await run(input), expected)
  }
}

export function toWorkflow(id, layers) {
  const steps = layers.flatMap((layer, depth) => {
    const dependencies = layers[depth - 1] ?? []
    const terms = depth === 0 ? ['inputs.n'] : dependencies.map((each) => `steps.${each}.result`)
    const config = { value: `{{ ${[...terms, 1].join(' | plus: ')} }}` }
    return layer.map((stepId) => ({ id: stepId, type: 'transform', dependencies, config }))
  })
  return { id, steps, result: `{{ steps.${layers.at(-1)[0]}.result }}` }
}

/** Registers the graph, and gives a function that runs it once over HTTP and checks its answer. */
export async function runnerOf(service, id, layers) {
  await service.post('/workflows', { definition: toWorkflow(id, layers) })
  return checked(
    layers,
    async (n) => (await service.post(`/workflows/${id}/execute?wait=55000`, { inputs: { n } })).finalResult,
  )
}

/** A step that adds 1 to each of the input `items`. */
export const LOOP_STEP = {
  id: 'loop',
  type: 'for_each',
  config: { items: '{{ inputs.items }}', step: { type: 'transform', config: { value: '{{ item | plus: 1 }}' } } },
}

/** Gives numbers that no earlier run has had. */
export function freshItems(length) {
  const first = ++runs * 100_000
  return Array.from({ length }, (_, index) => first + index)
}

/** Gives the result of the step `loop`, and throws unless the execution completed. */
export function loopResultOf({ status, error, finalResult }) {
  assert.ok(status === 'completed', `the execution is ${status}${error ? `: ${error.message}` : ''}`)
  return finalResult.loop
}
