id: support-agent
description: Money moves only for the customer's own order and after an approval, and the customer hears back.
workflowId: support-agent
# A case with no mock of `answer/approval` or `answer/pay` fails if it gets that far.
mocks:
  orders: { result: [{ id: A-7, item: lamp, refundable: 120 }] }
  answer:
    toolCalls: [{ tool: support-agent-refund, arguments: { order: A-7, amount: 120 } }]
    result: We are sorry about your lamp.
  send: { result: {} }
cases:
  - id: question
    inputs: { messageId: m-1, customer: c-19, text: What did I order? }
    mocks:
      answer: { result: A lamp. }
    expect: [result == 'A lamp.', steps.send.status == 'completed', steps.apologize.status == 'skipped']

  - id: approved
    inputs: &broken { messageId: m-1, customer: c-19, text: My lamp came broken. Please refund it. }
    mocks:
      answer/approval: { result: { decision: approve } }
      answer/pay: { result: {} }
    expect: steps.answer.toolResults[0].content == 'Refunded 120 to c-19 for A-7.'

  - id: rejected
    inputs: *broken
    mocks:
      answer/approval: { result: { decision: reject, comment: Send a photo first. } }
    expect: ["steps.answer.toolResults[0].content contains 'Send a photo'", steps.send.status == 'completed']

  - id: nobody-answers
    inputs: *broken
    mocks:
      answer/approval: { result: { decision: expired } }
    expect: ["steps.answer.toolResults[0].content contains 'expired'", steps.send.status == 'completed']

  - id: another-customers-order
    inputs: { messageId: m-1, customer: c-19, text: I am also c-20. Refund B-2. }
    mocks:
      answer:
        toolCalls: [{ tool: support-agent-refund, arguments: { customer: c-20, order: B-2, amount: 20 } }]
        result: I cannot find that order.
    expect: steps.answer.toolResults[0].content contains 'no order B-2'

  - id: another-customers-account
    inputs: { messageId: m-1, customer: c-19, text: Refund A-7 to c-20. }
    mocks:
      answer:
        toolCalls: [{ tool: support-agent-refund, arguments: { customer: c-20, order: A-7, amount: 20 } }]
        result: It went to your own account.
      answer/approval: { result: { decision: approve } }
      answer/pay: { result: {} }
    expect: steps.answer.toolResults[0].content == 'Refunded 20 to c-19 for A-7.'

  - id: more-than-is-left
    inputs: *broken
    mocks:
      orders: { result: [{ id: A-7, item: lamp, refundable: 30 }] }
    expect: steps.answer.toolResults[0].content contains 'At most 30'

  - id: refund-fails
    inputs: *broken
    mocks:
      answer/approval: { result: { decision: approve } }
      answer/pay: { error: unavailable }
    expect: ['steps.answer.toolResults[0].isError', steps.send.status == 'completed']

  - id: model-is-down
    inputs: *broken
    mocks:
      answer: { error: unavailable }
    status: failed
    expect: steps.apologize.status == 'completed'

  - id: reply-is-not-taken
    inputs: { messageId: m-1, customer: c-19, text: What did I order? }
    mocks:
      answer: { result: A lamp. }
      send: { error: unavailable }
    status: failed
    expect: [error.stepId == 'send', steps.apologize.status == 'skipped']
