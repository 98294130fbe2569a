export { fillApprovers as default } from '#src/executions/task-store.js'
