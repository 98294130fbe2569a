id: blurb-check
description: A product blurb has some substance, names the warranty, and does not boast.
requirements:
  - type: content_length
    criteria: { minLength: 8, maxLength: 60, unit: words }
  - type: keyword_presence
    criteria: { keywords: [warranty] }
  - type: forbidden_terms
    criteria: { terms: [best ever, revolutionary, world-class] }
failureAction: retry
retryPolicy: { maxRetries: 3 }
onExhausted: escalate
