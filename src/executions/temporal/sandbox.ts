// What goes into the bundle that Temporal's sandbox runs.
import { dirname } from 'node:path'
import { fileURLToPath } from 'node:url'
import type { BundleOptions } from '@temporalio/worker'

export const WORKFLOWS_PATH = fileURLToPath(new URL('workflow.js', import.meta.url))
const STEPS_FOLDER = dirname(fileURLToPath(new URL('../steps/index.js', import.meta.url)))

/** What a type of step may use in its `rules`: other types, the core, and the core's own helpers. */
const FOR_RULES =
  /^\.\/(?!settings|http-|case-)|\/core\/|\/kernel\/(?:faults|json|limits|wording)\.js$|\/workflows\/(?:graph|program)\.js$/

/** The sandbox runs each module again for each workflow, so what a step type only links and renders with is left out. */
export const withRulesOnly: NonNullable<BundleOptions['webpackConfigHook']> = (config) => ({
  ...config,
  externals: [
    ...[config.externals ?? []].flat(),
    ({ context, request = '' }: { context?: string; request?: string }) =>
      Promise.resolve(context === STEPS_FOLDER && !FOR_RULES.test(request) ? 'var {}' : undefined),
  ],
})
