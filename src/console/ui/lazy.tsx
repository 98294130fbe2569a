import type { FunctionComponent } from 'preact'
import { useQuery } from '../state/requests.js'
import { Loaded } from './basics.js'

/** A component whose code is fetched when it is first shown. */
export function lazy<Props extends object>(load: () => Promise<FunctionComponent<Props>>): FunctionComponent<Props> {
  return (props) => (
    <Loaded query={useQuery(async () => ({ Component: await load() }), [])}>
      {({ Component }) => <Component {...props} />}
    </Loaded>
  )
}
