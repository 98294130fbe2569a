// The requirements `count` and `language`, and hints that give figures and words.
import t from 'tap'
import { type Json, refusalOf } from '../support/api.js'
import { startService } from '../support/service.js'
import { requirement } from '../support/steps.js'

const api = await startService(t)

const verdictOf = async (type: string, criteria: Json, content: unknown): ReturnType<typeof api.evaluate> =>
  api.evaluate(await api.addGate([requirement(type, criteria)]), content)

const PAGE = `# Title

One [link](https://a.example/?q=1), and https://b.example too. ![no](x.png)

- a
  1. b
- c

\`\`\`sh
# No heading. No sentence.
\`\`\`

Last.`

t.test('things are counted', async (t) => {
  const sentences = { of: 'sentences' }
  const cases: [Json, unknown, number][] = [
    [sentences, 'Dr. Lee paid 3.5 euros. Then she left.', 2],
    [sentences, 'J. K. Rowling saw the U.S. Senate, e.g. Room No. 5. She left the U.S. It rained.', 3],
    [sentences, '"Why?" she asked.[1] **Nobody knew.** A line\nwraps here.', 3],
    [sentences, '1. First.\n2. Second.\n\n***', 2],
    [sentences, 'no capitals here. still two.', 2],
    [sentences, 'Er kam am 3. Mai, z. B. mit Dr. Ott. Gut.', 2],
    [sentences, '你好。今天下雨！走吗？', 3],
    [sentences, 'Mr. Lee came in. '.repeat(500), 500],
    [sentences, '{"a": "One. Two.", "b": "Three"}', 3],
    [sentences, 'She left on Jan. 5 with\nAnn. 3 people stayed. `ls` lists them.', 3],
    [sentences, '', 0],
    [{ of: 'paragraphs' }, PAGE, 2],
    [{ of: 'lines' }, PAGE, 9],
    [{ of: 'list_items' }, PAGE, 3],
    [{ of: 'list_items' }, 'Take:\n• tea • milk\n  ◦ green\n```\n• code\n```', 2],
    [{ of: 'headings' }, PAGE, 1],
    [{ of: 'code_blocks' }, PAGE, 1],
    [{ of: 'links' }, PAGE, 2],
    [{ term: 'cat' }, 'Cat cat, a catalog, **CAT**', 3],
    [{ term: 'ice tea' }, 'Ice\n**tea**, ice tea, nice tea', 2],
    [{ term: '猫' }, '猫猫和狗', 2],
    [{ pattern: '^a+', flags: 'im' }, 'aa a\nA', 2],
    [{ pattern: 'x*' }, 'axxbx', 2],
    [{ pattern: 'x\\d|y\\d' }, 'y1 '.repeat(20_000), 20_000],
  ]
  for (const [criteria, content, count] of cases) {
    const { requirements } = await verdictOf('count', { ...criteria, min: 1 }, content)
    t.equal(requirements[0]?.details.count, count, JSON.stringify([criteria, content]).slice(0, 100))
  }
})

t.test('a pattern that reads the text anew for each match is stopped', async (t) => {
  const [pattern, content] = ['a*b|a', 'a'.repeat(20_000)]
  t.match((await verdictOf('count', { pattern, max: 3 }, content)).hints, [/has at least \d+ places/])
  const gateId = await api.addGate([requirement('count', { pattern, max: 19_000 })])
  t.match(refusalOf(await api.post(`/gates/${gateId}/evaluate`, { context: { content } })), /reads too far/)
})

const TEXTS = {
  en: 'Thank you for your message. We have received your order, and we will send it to the address that you gave us.',
  de: 'Vielen Dank für Ihre Nachricht. Wir haben Ihre Bestellung erhalten und werden sie morgen an Sie schicken.',
  nl: 'Bedankt voor uw bericht. Wij hebben uw bestelling ontvangen en sturen het pakket morgen naar uw adres.',
  es: 'Gracias por su mensaje. Hemos recibido su pedido y lo enviaremos mañana a la dirección que nos ha indicado.',
  pt: 'Obrigado pela sua mensagem. Recebemos o seu pedido e vamos enviá-lo amanhã para o endereço que você indicou.',
  id: 'Terima kasih atas pesan Anda. Kami telah menerima pesanan Anda dan akan mengirimkannya besok ke alamat Anda.',
  hi: 'आपके संदेश के लिए धन्यवाद। हमें आपका ऑर्डर मिल गया है और हम इसे कल आपके दिए हुए पते पर भेज देंगे।',
  mr: 'तुमच्या संदेशाबद्दल धन्यवाद. आम्हाला तुमची ऑर्डर मिळाली आहे आणि आम्ही ती उद्या तुम्ही दिलेल्या पत्त्यावर पाठवू.',
  ru: 'Спасибо за ваше сообщение. Мы получили ваш заказ и отправим его завтра по адресу, который вы указали.',
  uk: 'Дякуємо за ваше повідомлення. Ми отримали ваше замовлення і надішлемо його завтра на вказану адресу.',
  zh: '感谢您的来信。我们已收到您的 MacBook Pro 订单，明天会寄到您的地址。',
  ja: 'ご連絡ありがとうございます。ご注文を承りましたので、明日発送いたします。',
}

t.test('each text passes as its own language, and as no other', async (t) => {
  const codes = Object.keys(TEXTS)
  const gateId = await api.addGate(codes.map((code) => requirement('language', { allowed: [code] })))
  for (const [code, text] of Object.entries(TEXTS)) {
    const { requirements } = await api.evaluate(gateId, text)
    t.strictSame(
      codes.filter((_, index) => requirements[index]?.passed),
      [code],
    )
  }
  t.equal((await verdictOf('language', { allowed: ['ms'] }, TEXTS.id)).passed, true)
})

t.test('code, URLs and keys have no language, and a short text passes', async (t) => {
  const german = { allowed: ['de'] }
  const english = TEXTS.en.repeat(5)
  for (const content of [
    `\`\`\`\n${english}\n\`\`\`\n${TEXTS.de} \`${english}\` https://a.example/${english.replaceAll(' ', '-')}`,
    JSON.stringify({ [english]: TEXTS.de }),
  ])
    t.match((await verdictOf('language', german, content)).requirements, [{ passed: true, message: /German/ }])
  t.match((await verdictOf('language', german, 'Thank you!')).requirements, [{ passed: true, message: /too short/ }])
  t.equal((await verdictOf('language', german, `${TEXTS.de} ${english.repeat(10)}`)).passed, false)
})

t.test('one fence may stand around JSON or YAML', async (t) => {
  const passes = async (format: string, content: string, allowFence = true): Promise<boolean> =>
    (await verdictOf('format_validation', { allowedFormats: [format], allowFence }, content)).passed
  const fenced = '```json\n{"a": 1}\n```'
  for (const content of [fenced, `\n${fenced}\n`, '{"a": 1}']) t.equal(await passes('json', content), true)
  for (const content of [`Here:\n${fenced}`, `${fenced}\n${fenced}`, '```\n{a\n```'])
    t.equal(await passes('json', content), false)
  t.equal(await passes('json', fenced, false), false)
  t.equal(await passes('yaml', '~~~yaml\na: 1\n~~~'), true)
})

t.test('a hint gives both figures, and a pattern in words', async (t) => {
  const cases: [string, Json, unknown, string][] = [
    ['count', { of: 'list_items', min: 3, max: 5 }, '- a', 'It has 1 list item, and must have 3 to 5. Add at least 2.'],
    ['count', { pattern: '!', max: 1, name: 'shouts' }, '!!!', 'It has 3 shouts, and must have at most 1.'],
    ['count', { term: 'a', min: 2, max: 2 }, 'a', 'It has 1 use of "a", and must have exactly 2. Add 1.'],
    ['custom', { expression: 'json.total <= 50' }, { total: 70 }, 'Now json.total is 70. Change the content'],
    ['language', { allowed: ['de', 'fr'] }, TEXTS.en, 'in German or French: it reads as English.'],
    ['keyword_presence', { keywords: ['a', 'b', 'c'], minMatches: 2 }, 'a', 'It has 1 of the keywords, and needs 2.'],
    ['json_schema', { schema: { maxLength: 1 } }, '"👍👍"', 'at most 1 character, not 2.'],
    ['json_schema', { schema: { minProperties: 2 } }, { a: 1 }, 'at least 2 keys, not 1.'],
    ['json_schema', { schema: { prefixItems: [{}], items: false } }, [1, 2], 'at most 1 item, not 2.'],
    ['pattern', { mustMatch: ['^T-\\d{4}'] }, 'x', 'the start of the text, then "T-", then 4 digits'],
    ['pattern', { mustMatch: ['P\\.S\\.|PS'] }, 'x', 'Include "P.S." or "PS"'],
    ['pattern', { mustNotMatch: ['\\p{Lu}'] }, 'X', 'every use of a capital letter'],
    ['pattern', { mustMatch: ['a(b(c))+|d'] }, 'x', 'Include text that matches the regular expression'],
  ]
  for (const [type, criteria, content, hint] of cases)
    t.match((await verdictOf(type, criteria, content)).hints[0], hint)
})

t.test('criteria that cannot work are refused', async (t) => {
  const cases: [string, Json, RegExp][] = [
    ['count', { min: 1 }, /exactly one of/],
    ['count', { of: 'lines', term: 'a', min: 1 }, /exactly one of/],
    ['count', { of: 'lines' }, /`min`, `max` or both/],
    ['count', { of: 'lines', min: 2, max: 1 }, /over max/],
    ['count', { term: ' ', min: 1 }, /term Must not be blank/],
    ['count', { term: 'a', flags: 'i', min: 1 }, /Only a `pattern`/],
    ['count', { pattern: 'a(?=b)', min: 1 }, /lookaround/],
    ['language', { allowed: ['de', 'xx'] }, /allowed\/1 Unknown language "xx"/],
    ['language', {}, /"allowed" is required/],
  ]
  for (const [type, criteria, why] of cases) {
    const definition = { id: 'refused', requirements: [requirement(type, criteria)] }
    t.match(refusalOf(await api.post('/gates', { definition })), why)
  }
})
