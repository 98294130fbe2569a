id: ticket-triage
description: Only a refund over the limit waits for a person, and the customer gets a reply either way.
workflowId: ticket-triage
mocks:
  assess: { result: { category: billing, refund: 120, summary: The lamp came broken. } }
  reply: { result: We are sorry about your lamp. }
expect: result.reply == 'We are sorry about your lamp.'
cases:
  - id: under-the-limit
    inputs: { ticket: My lamp came broken. I want my 120 back., refundLimit: 200 }
    expect: [result.category == 'billing', steps.approve-refund.status == 'skipped']

  - id: approved
    inputs: { ticket: My lamp came broken. I want my 120 back. }
    mocks:
      approve-refund: { result: { decision: approve } }
    expect: steps.approve-refund.result.decision == 'approve'

  - id: declined
    inputs: { ticket: My lamp came broken. I want my 120 back. }
    mocks:
      approve-refund: { result: { decision: reject } }
    expect: steps.approve-refund.result.decision == 'reject'

  - id: leak-is-repaired
    inputs: { ticket: My lamp came broken. I want my 120 back., refundLimit: 200 }
    mocks:
      reply:
        results:
          - We have refunded the card 4242 4242 4242 4242.
          - We are sorry about your lamp.
