import { LRUCache } from 'lru-cache'
import type { Database } from '../../db/database.js'
import type { Program } from '../../workflows/program.js'
import type { WorkflowService } from '../../workflows/service.js'
import { fromRow } from '../log-row.js'
import { noSuchExecution } from '../replay.js'

/** A call may be handed to an instance that has never seen its execution, and needs only the program of it. */
export class ProgramStore {
  readonly #db: Database
  readonly #workflows: WorkflowService
  readonly #programs = new LRUCache<string, Program>({
    max: 2000,
    ignoreFetchAbort: true,
    fetchMethod: (rootId) => this.#read(rootId),
  })

  constructor(db: Database, workflows: WorkflowService) {
    this.#db = db
    this.#workflows = workflows
  }

  programOf(rootId: string): Promise<Program> {
    return this.#programs.forceFetch(rootId)
  }

  /** The log's first event names the revisions, so the rest of it is left unread. */
  async #read(rootId: string): Promise<Program> {
    const rows = this.#db.reader.selectFrom('execution_log').select('events').where('execution_id', '=', rootId)
    const row = await rows.where('sequence', '=', 0).executeTakeFirst()
    const [first] = row ? fromRow(row.events) : []
    if (first?.type !== 'execution.started' || !first.setup) throw noSuchExecution(rootId)
    return this.#workflows.restore(first.setup)
  }
}
