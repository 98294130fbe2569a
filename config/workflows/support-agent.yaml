id: support-agent
description: Answers a customer's message, remembers the conversation, and refunds an order once a person has approved.
inputSchema:
  type: object
  required: [messageId, customer, text]
  properties:
    messageId: { type: string, minLength: 1 }
    customer: { type: string, minLength: 1 }
    text: { type: string, minLength: 1 }
triggers:
  - id: message
    hook: support-agent
    startPaused: true
    inputs: { messageId: '{{ body.id }}', customer: '{{ body.customer }}', text: '{{ body.text }}' }
    labels: { customer: '{{ body.customer }}' }
# A customer's messages are answered in turn, so each one sees the last reply and the orders as they are now.
concurrency: { key: '{{ customer }}', limit: 1 }
steps:
  - id: orders
    type: http
    output: orders
    config: { service: support-agent-shop, path: '/customers/{{ customer }}/orders' }

  - id: answer
    type: prompt
    config:
      system: |-
        You are a shop's support agent. Reply briefly, in the customer's language.
        When the customer wants money back for a good reason, call the refund tool, which a colleague approves.
        Say that a refund was made only if the tool says so. If it fails or is rejected, say so and do not call it again.
        The customer's orders: {{ orders }}
      prompt: '{{ text }}'
      conversation: '{{ customer }}'
      tools:
        - workflowId: support-agent-refund
          arguments: { customer: '{{ customer }}', messageId: '{{ messageId }}', text: '{{ text }}' }
          gates: [support-agent-own-order]
          metadata: { order: "{{ orders | find: 'id', arguments.order }}" }
    gates: [no-leaked-secrets]

  - id: send
    type: http
    config:
      service: support-agent-shop
      method: POST
      path: /replies
      body: { customer: '{{ customer }}', text: '{{ steps.answer.result }}' }
finally:
  # Without this, a customer whom the model could not answer would hear nothing.
  - id: apologize
    type: http
    when: outcome.status == 'failed' and steps.answer.status != 'completed'
    config:
      service: support-agent-shop
      method: POST
      path: /replies
      body: { customer: '{{ customer }}', text: 'Sorry, we could not finish answering. A colleague will look into it.' }
result: '{{ steps.answer.result }}'
