import { existsSync } from 'node:fs'
import { tell } from './terminal.js'

const USUAL_NAME = 'stepgate.yaml'

/** Many tools read such a file unasked, so its owner would wonder why no model, server or definition of theirs is known. */
export function warnOfUnreadConfiguration(
  configPath: string | undefined,
  warn = (message: string): void => tell(`Warning: ${message}`),
): void {
  if (configPath === undefined && !process.env.STEPGATE_CONFIG && existsSync(USUAL_NAME))
    warn(`${USUAL_NAME} is not read unless it is named. Add --config ${USUAL_NAME}, or set STEPGATE_CONFIG.`)
}
