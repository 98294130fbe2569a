id: book-invoice-check
description: Has the service `book-invoice-erp` check what was read from an invoice. After two failed repairs, a person decides.
requirements:
  - type: http
    criteria: { service: book-invoice-erp, path: /checks, body: '{{ json }}' }
failureAction: retry
onExhausted: escalate
