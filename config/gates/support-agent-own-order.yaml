id: support-agent-own-order
description: A refund is for an order of this customer, given as `metadata.order`, and for no more than is left on it.
requirements:
  - id: own-order
    type: custom
    criteria: { expression: metadata.order != null }
    hint: 'This customer has no order {{ json.order }}.'
  - id: amount
    type: custom
    criteria: { expression: metadata.order == null or json.amount <= metadata.order.refundable }
    hint: 'At most {{ metadata.order.refundable }} can be refunded.'
failureAction: retry
