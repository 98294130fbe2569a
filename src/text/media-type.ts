// What a `content-type` says. Nothing here needs Node.

/** A file of one of these types is not text, even where its bytes happen to be. */
const BINARY =
  /^(?:image|audio|video|font)\/|\+(?:zip|gzip|cbor)$|^application\/(?:x-)?(?:pdf|zip|gzip|tar|bzip2|xz|zstd|7z-compressed|wasm|protobuf|msgpack|cbor|msword|vnd\.openxmlformats-.*|vnd\.oasis\..*)$/

/** The type and subtype in lower case, such as `text/csv`. A header that was sent twice has its values joined by a comma. */
export function essenceOf(mediaType: string): string {
  return mediaType
    .replace(/[;,].*/s, '')
    .trim()
    .toLowerCase()
}

export function charsetOf(mediaType: string): string | undefined {
  return /;\s*charset\s*=\s*["']?([^\s"';,]+)/i.exec(mediaType)?.[1]
}

/** `json-seq` is a series of JSON texts, and not one. */
export function isJsonType(mediaType: string): boolean {
  return /[/+]json\b(?!-seq)/.test(essenceOf(mediaType))
}

export function isXmlType(mediaType: string): boolean {
  return /[/+]xml$/.test(essenceOf(mediaType))
}

export function isTextType(mediaType: string): boolean {
  return essenceOf(mediaType).startsWith('text/') || isJsonType(mediaType) || isXmlType(mediaType)
}

export function isBinaryType(mediaType: string): boolean {
  return BINARY.test(essenceOf(mediaType)) && !isTextType(mediaType)
}
