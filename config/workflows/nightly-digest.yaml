id: nightly-digest
description: Writes a digest with checked numbers and citations, and summarizes only the documents that have changed.
triggers:
  - { id: nightly, cron: '0 2 * * *', timezone: UTC, startPaused: true }
inputSchema:
  type: object
  properties:
    documents:
      description: Documents to try it on. With these, nothing is fetched or published.
      type: [array, 'null']
      default: null
      items: { type: object, required: [title, url, text] }
steps:
  - id: fetch
    type: http
    when: documents == null
    config: { service: nightly-digest-library, path: /documents }

  # Other fields are dropped: a view count would make a document look changed, and would vouch for a wrong number.
  - id: sources
    type: for_each
    config:
      items: '{{ steps.fetch.result | default: documents }}'
      step:
        type: transform
        config: { value: { title: '{{ item.title }}', url: '{{ item.url }}', text: '{{ item.text }}' } }
    output: sources

  # The prompt leaves out the document's place in the list, so that a new document does not change the others' requests.
  - id: summaries
    type: for_each
    config:
      items: '{{ sources }}'
      step:
        type: prompt
        config:
          prompt: "Summarize this in two sentences. Give numbers as it does.\n\n{{ item.title }}\n{{ item.text }}"
        gates: [{ gateId: no-invented-numbers, metadata: { source: '{{ item }}' } }]
        cache: { ttl: 7776000000 } # 90 days

  - id: digest
    type: prompt
    when: sources != empty
    config:
      prompt: |-
        Write a digest of these summaries as a Markdown list, and nothing else. End every sentence with its source's
        number in brackets. Give numbers as the summaries do, and work out no new ones.
        {% for summary in steps.summaries.result %}
        [{{ forloop.index }}] {{ sources[forloop.index0].title }}: {{ summary }}
        {%- endfor %}
    gates: [{ gateId: nightly-digest-cited, metadata: { source: '{{ sources }}' } }]
    cache: { ttl: 7776000000 }

  # A template lists the sources, so no model can get a link wrong.
  - id: page
    type: transform
    dependencies: [digest]
    config:
      value: |-
        {{ steps.digest.result }}
        {% for source in sources %}
        [{{ forloop.index }}] {{ source.title }}: {{ source.url }}
        {%- endfor %}

  - id: publish
    type: http
    dependencies: [page]
    when: documents == null
    config: { service: nightly-digest-library, method: POST, path: /digests, body: { text: '{{ steps.page.result }}' } }
result: '{{ steps.page.result }}'
