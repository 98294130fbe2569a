import { randomUUID } from 'node:crypto'
import { Annotation, END, START, StateGraph } from '@langchain/langgraph'
import { SqliteSaver } from '@langchain/langgraph-checkpoint-sqlite'
import { serveTurns } from './serve-turns.mjs'

// As it comes, its checkpointer uses WAL with synchronous=NORMAL, which does not sync a commit.
const checkpointer = SqliteSaver.fromConnString(process.argv[2])
const State = Annotation.Root({
  n: Annotation(),
  results: Annotation({ reducer: (all, more) => ({ ...all, ...more }), default: () => ({}) }),
})

serveTurns((_name, layers) => {
  const graph = new StateGraph(State)
  for (const [depth, layer] of layers.entries()) {
    const before = layers[depth - 1]
    for (const id of layer) {
      graph.addNode(id, ({ n, results }) => ({
        results: { [id]: 1 + (before?.reduce((sum, each) => sum + results[each], 0) ?? n) },
      }))
      graph.addEdge(before?.length > 1 ? before : (before?.[0] ?? START), id)
    }
  }
  const [last] = layers.at(-1)
  const compiled = graph.addEdge(last, END).compile({ checkpointer })
  return async (n) =>
    (await compiled.invoke({ n }, { configurable: { thread_id: randomUUID() }, durability: 'sync' })).results[last]
})
