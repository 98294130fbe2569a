id: product-blurb
description: A draft that is repaired until it passes its gate. After three repairs, a person decides.
inputSchema:
  type: object
  properties:
    product: { type: string, default: a steel kettle with a two-year warranty }
steps:
  - id: write
    type: prompt
    config:
      prompt: 'Write a short blurb for {{ product }}.'
    gates: [blurb-check]
result: '{{ steps.write.result }}'
