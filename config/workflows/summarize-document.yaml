id: summarize-document
description: Summarizes a long document in chunks, side by side, then joins the summaries into one.
inputSchema:
  type: object
  required: [content]
  properties:
    content: { type: string, minLength: 1 }
    chunkTokens: { type: integer, minimum: 20, default: 3000 }
steps:
  - id: parts
    type: for_each
    config:
      items: '{{ content | chunk: chunkTokens }}'
      as: part
      step:
        type: prompt
        config:
          prompt: "Summarize this part of a longer document in three sentences.\n\n{{ part }}"

  - id: whole
    type: prompt
    config:
      prompt: |-
        These are summaries of the parts of one document, in order. Write one summary of the whole.
        {% for summary in previous %}
        {{ forloop.index }}. {{ summary }}
        {%- endfor %}
result: '{{ steps.whole.result }}'
