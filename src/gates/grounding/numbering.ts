// List numbering that is not Markdown's, such as "1: Open it", "1、" or a table's first column.

const ITEM_NUMBER =
  /(?<=^[ \t>#*_+•|-]{0,12})\d\d?(?=[*_]{0,2}(?:[.:、](?!\d)| [-–—] (?![\d$€£])| {1,8}\||\uFE0F?\u20E3))|(?<=[:.!?] )\d\d?(?=\. \S)/gm

/** Any one of these could be a figure, so they are blanked only where they count up from 1 to 2 or further. */
export function withoutNumbering(text: string): string {
  let highest = 0
  const blanked = text.replace(ITEM_NUMBER, (digits) => {
    const number = Number(digits)
    if (number < 1 || number > highest + 1) return digits
    highest = Math.max(highest, number)
    return ' '.repeat(digits.length)
  })
  return highest > 1 ? blanked : text
}
