// A TypeScript project of a user's, as strict as they come. It checks the declarations of its libraries too.
import { packagePath } from '#src/kernel/package.js'

export const TSC = `node ${packagePath('node_modules/typescript/bin/tsc')}`

const compilerOptions = {
  module: 'nodenext',
  target: 'es2022',
  types: [],
  strict: true,
  exactOptionalPropertyTypes: true,
  noUncheckedIndexedAccess: true,
  verbatimModuleSyntax: true,
  skipLibCheck: false,
}

export const STRICT_PROJECT = {
  'package.json': { private: true, type: 'module' },
  'tsconfig.json': { compilerOptions, files: ['program.ts'] },
}
