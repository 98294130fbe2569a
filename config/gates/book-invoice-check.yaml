id: book-invoice-check
description: Has the service `erp` check what was read from an invoice. After two failed repairs, a person decides.
requirements:
  - type: http
    criteria: { service: erp, path: /checks, body: '{{ json }}' }
failureAction: retry
onExhausted: escalate
