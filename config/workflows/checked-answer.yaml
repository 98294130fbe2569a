id: checked-answer
description: Answers a question about a text. A number that is not in the text goes back to the model.
inputSchema:
  type: object
  properties:
    text: { type: string, default: The kettle costs $49 and has a 2-year warranty. }
    question: { type: string, default: How long is the warranty? }
steps:
  - id: answer
    type: prompt
    config: { prompt: '{{ text }} {{ question }}' }
    gates: [{ gateId: no-invented-numbers, metadata: { source: '{{ text }}' } }]
