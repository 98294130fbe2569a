// Counting tokens, and cutting text by them.
import fc from 'fast-check'
import { encode } from 'gpt-tokenizer/encoding/o200k_base'
import t from 'tap'
import { chunk } from '#src/text/chunk.js'
import { countTokens, loadTokenizer } from '#src/text/tokens.js'

await loadTokenizer()

t.test("counting word by word gives the tokenizer's own count", async (t) => {
  const texts = fc.array(
    fc.constantFrom(' ', ' ', '  ', '\n', '\t', 'the', "'s", 'Über', '12', '3456', '.', '!?', '/', '雨', '😀', 'A'),
    { size: 'large' },
  )
  t.doesNotThrow(() =>
    fc.assert(
      fc.property(texts, (parts) => countTokens(parts.join('')) === encode(parts.join('')).length),
      { seed: 2 },
    ),
  )
})

t.test('a special token is counted as the text that it is', async (t) => {
  t.equal(countTokens('<|endoftext|>'), 7)
})

t.test('chunks rejoin to the text, fit their size, and keep code and tables whole', async (t) => {
  const code = `\`\`\`\n${'x = 1\n\n'.repeat(30)}\`\`\``
  const table = `| a | b |\n|---|---|${'\n| one | two |'.repeat(20)}`
  // With a paragraph after it, or two lists in a row would be one block.
  const list = '- one\n- two\n\nThat is all.'
  const block = fc.constantFrom('# Title', 'Rain fell. It was cold, and it was late.', list, code, table)
  const rejoins = fc.property(fc.array(block, { minLength: 1 }), fc.integer({ min: 20, max: 80 }), (blocks, size) => {
    const text = blocks.join('\n\n')
    const pieces = chunk(text.replaceAll('\n', '\r\n'), size)
    const tooLong = pieces.filter((piece) => countTokens(piece) > size)
    return pieces.join('\n\n') === text && tooLong.every((piece) => piece === code || piece === table)
  })
  t.doesNotThrow(() => fc.assert(rejoins, { seed: 11 }))
})

t.test('a block that is too long is cut between sentences, then words, then characters', async (t) => {
  const cases: [text: string, joint: string, ending: string][] = [
    ['It rains here. '.repeat(40).trim(), ' ', 'here.'],
    ['word '.repeat(200).trim(), ' ', 'word'],
    ['今天下雨了。'.repeat(50), '', '。'],
    ['雨'.repeat(500), '', '雨'],
  ]
  for (const [text, joint, ending] of cases) {
    const pieces = chunk(text, 25)
    const misfits = pieces.filter((piece) => countTokens(piece) > 25 || !piece.endsWith(ending))
    t.strictSame([pieces.join(joint), misfits], [text, []], ending)
  }
})
