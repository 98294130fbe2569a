id: ticket-assessment
fields:
  - name: category
    type: string
    required: true
    validation: { enum: [bug, billing, question] }
  - name: refund
    type: number
    required: true
    validation: { minimum: 0 }
    description: The amount asked for, or 0.
  - name: summary
    type: string
    required: true
    validation: { maxLength: 200 }
