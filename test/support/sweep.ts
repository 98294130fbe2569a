// Kills a service at each of its commits in turn.
import type { Test } from 'tap'
import type { Clock } from '#src/kernel/clock.js'
import type { Json } from './api.js'
import { type Service, startService } from './service.js'
import { gateway } from './world.js'

export interface Trial {
  /** What a client does. It is cut off by the crash, and done again after the restart. */
  drive: () => Promise<unknown>
  check: () => Promise<void> | void
}

/** `stage` sets a new service up, and its own commits are spared. There must be more than `fewest` to fail. */
export async function sweepCommits(
  t: Test,
  { settings, fewest, clock }: { settings: Json; fewest: number; clock?: Clock },
  stage: (service: Service) => Promise<Trial>,
): Promise<void> {
  for (const place of ['before commit', 'after commit']) {
    for (let failing = 1, isPastTheEnd = false; !isPastTheEnd; failing++) {
      let commitsLeft = Infinity
      const died = gateway()
      function faultPoint(name: string): void {
        if (name === place) commitsLeft--
        if (commitsLeft > 0) return
        died.open()
        throw new Error('The process has died')
      }
      const service = await startService(t, { ...settings, definitions: [] }, { faultPoint, clock })
      const { drive, check } = await stage(service)
      commitsLeft = failing
      const driving = drive().catch(() => undefined)
      await Promise.race([driving, died.opened])
      isPastTheEnd = commitsLeft > 0
      await Promise.all([service.stop(), driving])
      commitsLeft = Infinity
      await service.restart()
      await drive()
      await check()
      await service.stop()
      if (isPastTheEnd) t.ok(failing > fewest, `there were that many commits to fail ${place}`)
    }
  }
}
