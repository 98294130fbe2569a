// The relayed keys by which a server would ask another model, or write more, than Stepgate has allowed.
import { isObject, type JsonObject } from '../kernel/json.js'
import { foldCase } from '../text/plain.js'

/** Stepgate's own key, and those of routers such as OpenRouter and LiteLLM. */
const CHOOSE_MODEL = `model models route preset provideroptions deployment_id model_list user_config api_base base_url
  custom_llm_provider fallbacks context_window_fallbacks context_window_fallback_dict content_policy_fallbacks`
/** The keys that a budget reads, and other servers' names for a limit of tokens or a number of answers. */
const SET_LENGTH = `messages n max_tokens max_completion_tokens
  max_output_tokens max_new_tokens n_predict num_predict n_cmpl best_of`

const SETTING_BY_KEY = new Map([
  ...CHOOSE_MODEL.split(/\s+/).map((key) => [key, 'models'] as const),
  ...SET_LENGTH.split(/\s+/).map((key) => [key, 'budget'] as const),
])

/**
 * Each key of `relayed` that could get around a setting of `dropIn`. Case is folded, since servers written in Go take
 * `Model` for `model`. A proxy may merge `extra_body` into the request, so its keys count too.
 */
export function overridingKeysIn(relayed: JsonObject): { key: string; setting: 'models' | 'budget' }[] {
  const nested = isObject(relayed.extra_body) ? Object.keys(relayed.extra_body) : []
  return [...Object.keys(relayed), ...nested].flatMap((key) => {
    const setting = SETTING_BY_KEY.get(foldCase(key))
    return setting ? { key, setting } : []
  })
}
