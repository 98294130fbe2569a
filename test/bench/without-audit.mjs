// Preloaded into one side of the race, to tell what the audit log costs. The product has no switch for it.
import { Audit } from '../../dist/bundle/audit.js'

Audit.prototype.change = (_deed, change) => change({})
