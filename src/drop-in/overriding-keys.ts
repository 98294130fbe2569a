// The relayed keys by which a server would ask another model, or write more, than Stepgate has allowed.
import { isObject, type JsonObject } from '../kernel/json.js'
import { foldCase } from '../text/plain.js'

/** Matches any of the words, where `*` stands for any text. */
const anyOf = (words: string): RegExp => new RegExp(`^(?:${words.replaceAll('*', '.*').split(/\s+/).join('|')})$`)

/**
 * By line: Stepgate's own key, OpenRouter's, Vercel's and llama.cpp's; LiteLLM's for a model, and for its fallbacks;
 * and LiteLLM's for an address or a cloud account, which grow with each provider and so are matched by family.
 */
const CHOOSE_MODEL = anyOf(`model models route preset plugins provideroptions lora
  model_id model_list deployment_id custom_llm_provider user_config router_settings_override
  fallbacks context_window_fallbacks context_window_fallback_dict content_policy_fallbacks
  api_base *base_url deployment_url litellm_credential_name aws_* azure* vertex_*`)
/** The keys that a budget reads, and other servers' names for a limit of tokens or a number of answers. */
const SET_LENGTH = anyOf(`messages n max_tokens max_completion_tokens
  max_output_tokens max_new_tokens n_predict num_predict n_cmpl best_of`)

function settingOf(key: string): 'models' | 'budget' | undefined {
  if (CHOOSE_MODEL.test(key)) return 'models'
  return SET_LENGTH.test(key) ? 'budget' : undefined
}

/**
 * Each key of `relayed` that could get around a setting of `dropIn`. Case is folded, since servers written in Go take
 * `Model` for `model`. A proxy may merge `extra_body` into the request, so its keys count too.
 */
export function overridingKeysIn(relayed: JsonObject): { key: string; setting: 'models' | 'budget' }[] {
  const nested = isObject(relayed.extra_body) ? Object.keys(relayed.extra_body) : []
  return [...Object.keys(relayed), ...nested].flatMap((key) => {
    const setting = settingOf(foldCase(key))
    return setting ? { key, setting } : []
  })
}
