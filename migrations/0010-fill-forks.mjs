export { fillForks as default } from '#src/executions/fork-store.js'
