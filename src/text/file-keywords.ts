// The checks of the two ways in which a schema asks for a file.
import { mediaTypeOfDataUrl, parseDataUrl } from './data-url.js'
import { keyword } from './exact-keywords.js'
import { isAmong, typesIn, wrongFileType } from './file-rules.js'

/** Our own keyword for `format: data-url`, since a format cannot say why it refuses. */
export const IS_DATA_URL = '$isDataUrl'

export const FILE_KEYWORDS = [
  // Text that is no data URL passes: to JSON Schema this keyword is only a note on what the text holds.
  keyword('contentMediaType', 'string', (setting: string, text: string) => {
    const [types, given] = [typesIn(setting), mediaTypeOfDataUrl(text)]
    if (given === undefined || isAmong(given, types)) return false
    return { params: { types, given }, message: wrongFileType(types, given) }
  }),
  keyword(IS_DATA_URL, 'string', (_isOn, text: string) => {
    try {
      return !parseDataUrl(text) && { message: 'must be a file as a data URL, such as "data:image/png;base64,…"' }
    } catch {
      return { message: 'must be a file as a data URL, but its base64 is damaged' }
    }
  }),
]
