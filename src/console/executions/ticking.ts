import { useEffect, useState } from 'preact/hooks'

/** Draws its component again each second, for what it works out from the time of day. */
export function useTicking(isOn: boolean): void {
  const [, setSeconds] = useState(0)
  useEffect(() => {
    const timer = isOn ? setInterval(() => setSeconds((seconds) => seconds + 1), 1000) : undefined
    return () => clearInterval(timer)
  }, [isOn])
}
