id: content-quality-gate
name: Content Quality Validation Gate
type: quality
requirements:
  - type: content_length
    criteria: { minLength: 100, maxLength: 5000 }
    weight: 0.3
    required: true
  - type: keyword_presence
    criteria: { keywords: [innovation, efficiency, quality], minMatches: 2 }
    weight: 0.4
    required: false
  - type: format_validation
    criteria:
      allowedFormats: [markdown, plaintext]
      structureRules: [has_paragraphs, proper_headings]
    weight: 0.3
    required: true
failureAction: retry
retryPolicy: { maxRetries: 2, retryDelay: 5000 }
