id: no-leaked-secrets
description: No API key, private key, card number or IBAN. Add email and phone to the kinds to keep out contact details too.
requirements:
  - type: sensitive_data
    criteria: { kinds: [api_key, private_key, credit_card, iban] }
failureAction: retry
