export { countStoredEvaluations as default } from '#src/gates/hourly-store.js'
