# The tool of support-agent. Any runner can also start it directly, so the approval is here and not on the guard.
id: support-agent-refund
description: Refunds all or part of one of the customer's orders, once a person has approved.
inputSchema:
  type: object
  required: [messageId, customer, order, amount]
  properties:
    messageId: { type: string }
    customer: { type: string }
    text: { type: string, description: "The customer's message, for the approver to read." }
    order: { type: string, description: The order's id. }
    amount: { type: number, exclusiveMinimum: 0 }
steps:
  - id: approval
    type: approval
    config:
      message: 'Refund {{ amount }} to {{ customer }} for {{ order }}?'
      expiresIn: 86400000
      schema:
        type: object
        additionalProperties: false
        properties:
          amount: { type: number, exclusiveMinimum: 0, description: A lower amount to refund }

  - id: approved
    type: transform
    config: { value: '{{ steps.approval.result.data.amount | default: amount | at_most: amount }}' }

  - id: pay
    type: http
    config:
      service: support-agent-shop
      method: POST
      path: /refunds
      body: { customer: '{{ customer }}', order: '{{ order }}', amount: '{{ steps.approved.result }}' }
      # One key for a message and an order, even if the model calls again after a timeout or the execution is forked.
      idempotencyKey: '{{ messageId | url_encode }}/{{ order | url_encode }}'
result: 'Refunded {{ steps.approved.result }} to {{ customer }} for {{ order }}.'
