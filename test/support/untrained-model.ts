// Writes a GGUF file that llama.cpp loads as a model. Nothing is trained: the weights only rank the tokens.
const WIDTH = 32
const ALIGNMENT = 32
const TYPES = { uint32: 4, int32: 5, float32: 6, bool: 7, string: 8, array: 9 }
const TOKEN_TYPES = { normal: 1, unknown: 2, control: 3, byte: 6 }

/** ChatML. Like Qwen's template, it refuses a system message anywhere but first. */
const TEMPLATE = [
  '{%- for message in messages %}',
  "{%- if message.role == 'system' and not loop.first %}{{ raise_exception('A system message must come first.') }}{% endif %}",
  "{{- '<|im_start|>' + message.role + '\\n' + message.content + '<|im_end|>\\n' }}",
  '{%- endfor %}',
  "{%- if add_generation_prompt %}{{ '<|im_start|>assistant\\n' }}{% endif %}",
].join('')

const uint32 = (value: number): Buffer => Buffer.from(Uint32Array.of(value).buffer)
const uint64 = (value: number): Buffer => Buffer.from(BigUint64Array.of(BigInt(value)).buffer)
const float32 = (value: number): Buffer => Buffer.from(Float32Array.of(value).buffer)
const string = (text: string): Buffer => Buffer.concat([uint64(Buffer.byteLength(text)), Buffer.from(text)])
const typed = (type: keyof typeof TYPES, ...bytes: Buffer[]): Buffer => Buffer.concat([uint32(TYPES[type]), ...bytes])
const list = (type: keyof typeof TYPES, items: Buffer[]): Buffer =>
  typed('array', typed(type, uint64(items.length), ...items))

const byteToken = (byte: number): string => `<0x${byte.toString(16).toUpperCase().padStart(2, '0')}>`

/** Under a grammar, these close each value as soon as it may end. The best liked is last. */
const FAVOURITES = [...Buffer.from(':{[0,]}"')].map(byteToken).concat('</s>')

interface Tensor {
  shape: number[]
  weightAt: (row: number, column: number) => number
}

/** The one layer adds nothing, so the next token depends only on whether the last was a line break. */
function tensorsOf(tokens: string[]): Record<string, Tensor> {
  const ones = { shape: [WIDTH], weightAt: () => 1 }
  const zeros = { shape: [WIDTH, WIDTH], weightAt: () => 0 }
  const shape = [WIDTH, tokens.length]
  const columnOf = (row: number): number => (tokens[row] === byteToken(10) ? 0 : 1)
  const rankOf = (row: number, column: number): number =>
    column === 0 && row === tokens.length - 1 ? FAVOURITES.length + 1 : FAVOURITES.indexOf(tokens[row] ?? '') + 1
  const layer = ['attn_q', 'attn_k', 'attn_v', 'attn_output', 'ffn_gate', 'ffn_up', 'ffn_down']
  return {
    token_embd: { shape, weightAt: (row, column) => Number(column === columnOf(row)) },
    'blk.0.attn_norm': ones,
    'blk.0.ffn_norm': ones,
    ...Object.fromEntries(layer.map((name) => [`blk.0.${name}`, zeros])),
    output_norm: ones,
    // Ranks lie so far apart that sampling always takes the best one allowed.
    output: { shape, weightAt: (row, column) => 4 * rankOf(row, column) },
  }
}

/** A model that reads a byte as a token, and answers `saying` wherever no grammar forbids it. */
export function untrainedModel(saying: string): Buffer {
  const vocabulary: [string, number][] = [
    ['<unk>', TOKEN_TYPES.unknown],
    ['<s>', TOKEN_TYPES.control],
    ['</s>', TOKEN_TYPES.control],
    ...Array.from({ length: 256 }, (_, byte): [string, number] => [byteToken(byte), TOKEN_TYPES.byte]),
    [saying.replaceAll(' ', '▁'), TOKEN_TYPES.normal],
  ]
  const tokens = vocabulary.map(([token]) => token)
  const metadata = Object.entries({
    'general.architecture': typed('string', string('llama')),
    'llama.context_length': typed('uint32', uint32(4096)),
    'llama.embedding_length': typed('uint32', uint32(WIDTH)),
    'llama.feed_forward_length': typed('uint32', uint32(WIDTH)),
    'llama.block_count': typed('uint32', uint32(1)),
    'llama.attention.head_count': typed('uint32', uint32(1)),
    'llama.attention.layer_norm_rms_epsilon': typed('float32', float32(1e-5)),
    'tokenizer.ggml.model': typed('string', string('llama')),
    'tokenizer.ggml.tokens': list('string', tokens.map(string)),
    'tokenizer.ggml.token_type': list(
      'int32',
      vocabulary.map(([, type]) => uint32(type)),
    ),
    // A grammar starts with the template's last words, and would refuse a space before them.
    'tokenizer.ggml.add_space_prefix': typed('bool', Buffer.of(0)),
    'tokenizer.chat_template': typed('string', string(TEMPLATE)),
  })

  const [descriptions, weights]: [Buffer[], number[]] = [[], []]
  for (const [name, { shape, weightAt }] of Object.entries(tensorsOf(tokens))) {
    // The type 0 is float32, whose rows here are a whole number of alignments long.
    const parts = [string(`${name}.weight`), uint32(shape.length), ...shape.map(uint64), uint32(0)]
    descriptions.push(Buffer.concat([...parts, uint64(weights.length * 4)]))
    for (let row = 0; row < (shape[1] ?? 1); row++)
      for (let column = 0; column < WIDTH; column++) weights.push(weightAt(row, column))
  }
  const head = Buffer.concat([
    Buffer.from('GGUF'),
    uint32(3),
    uint64(descriptions.length),
    uint64(metadata.length),
    ...metadata.flatMap(([key, value]) => [string(key), value]),
    ...descriptions,
  ])
  const padding = Buffer.alloc((ALIGNMENT - (head.length % ALIGNMENT)) % ALIGNMENT)
  return Buffer.concat([head, padding, Buffer.from(Float32Array.from(weights).buffer)])
}
