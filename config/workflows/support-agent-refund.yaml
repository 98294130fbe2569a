# The tool of support-agent, which holds the approval. Started by itself, over HTTP or MCP, it asks nobody.
id: support-agent-refund
description: Refunds all or part of one of the customer's orders.
inputSchema:
  type: object
  required: [messageId, customer, order, amount]
  properties:
    messageId: { type: string }
    customer: { type: string }
    order: { type: string, description: The order's id. }
    amount: { type: number, exclusiveMinimum: 0 }
steps:
  - id: pay
    type: http
    config:
      service: support-agent-shop
      method: POST
      path: /refunds
      body: { customer: '{{ customer }}', order: '{{ order }}', amount: '{{ amount }}' }
      # One key for a message and an order, even if the model calls again after a timeout or the execution is forked.
      idempotencyKey: '{{ messageId | url_encode }}/{{ order | url_encode }}'
result: 'Refunded {{ amount }} to {{ customer }} for {{ order }}.'
