// A service that is killed and started again under its clients.
import { AssertionError } from 'node:assert'
import type { Dice } from '../../support/random.js'
import type { ServiceProcess } from '../../support/process.js'
import { gateway } from '../../support/world.js'

/** The header in which each call says which process made it. The service's configuration reads it from `LIFE`. */
export const LIFE_HEADER = 'x-life'
export const exportLife = (life: number): string => `export LIFE=life-number-${life}`

const MOST_MOMENTS = 6
const LONGEST_DELAY_MS = 20

export class Killer {
  kills = 0
  readonly #service: ServiceProcess
  readonly #dice: Dice
  #up: Promise<unknown> = Promise.resolve()
  #fuse?: { target: string; momentsLeft: number; open: () => void }

  constructor(service: ServiceProcess, dice: Dice) {
    this.#service = service
    this.#dice = dice
  }

  /** Resolves shortly after one of the next few moments of the load `target`. */
  aimAt(target: string): Promise<void> {
    const { opened, open } = gateway()
    this.#fuse = { target, momentsLeft: 1 + this.#dice.below(MOST_MOMENTS), open }
    return opened
  }

  /** Notes that a load has sent a request or got a call. Gives true if the kill comes at once, before any answer. */
  noteMoment(load: string): boolean {
    const fuse = this.#fuse
    if (fuse?.target !== load || --fuse.momentsLeft !== 0) return false
    if (this.#dice.chance(0.3)) return (fuse.open(), true)
    // The delay spreads the kills over the commits that follow the moment.
    setTimeout(fuse.open, this.#dice.below(LONGEST_DELAY_MS))
    return false
  }

  /** Resolves when the next process listens. */
  async crash(): Promise<void> {
    this.kills++
    await (this.#up = this.#service.kill().then(() => this.#service.launch(exportLife(this.kills))))
  }

  /** Sends a request again for as long as a kill cuts it off. Any other failure is thrown. */
  async insist<Reply>(load: string, request: () => Promise<Reply>): Promise<Reply> {
    for (;;) {
      const up = this.#up
      await up
      this.noteMoment(load)
      try {
        return await request()
      } catch (error) {
        if (up === this.#up || error instanceof AssertionError) throw error
      }
    }
  }
}
