id: valid-json
description: One JSON value, with no prose or code fence around it.
requirements:
  - type: format_validation
    criteria: { allowedFormats: [json] }
failureAction: retry
