id: ticket-triage
description: Sorts a support ticket and drafts the reply. A refund over the limit waits for a person.
inputSchema:
  type: object
  required: [ticket]
  properties:
    ticket: { type: string }
    refundLimit: { type: number, default: 50 }
steps:
  - id: assess
    type: prompt
    output: assessment
    config:
      prompt: "Assess this support ticket.\n\n{{ ticket }}"
      responseSchema: ticket-assessment

  - id: approve-refund
    type: approval
    when: assessment.refund > refundLimit
    config:
      message: 'Refund {{ assessment.refund }}? {{ assessment.summary }}'
      # The customer gets a reply either way.
      onReject: continue

  - id: reply
    type: prompt
    config:
      prompt: |-
        Write a short, friendly reply to this ticket.
        {%- if steps.approve-refund.result.decision == 'reject' %} Decline the refund.
        {%- elsif assessment.refund > 0 %} Confirm a refund of {{ assessment.refund }}.
        {%- endif %}

        {{ ticket }}
    gates: [no-leaked-secrets]
result:
  category: '{{ assessment.category }}'
  reply: '{{ steps.reply.result }}'
