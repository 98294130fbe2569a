id: support-agent-refund
description: Money moves only after an approval, and the model is told of a refund only when the shop has made it.
workflowId: support-agent-refund
mocks:
  approval: { result: { decision: approve } }
  pay: { result: {} }
cases:
  - id: paid
    inputs: &refund { messageId: m-1, customer: c-19, order: A-7, amount: 40 }
    expect: result == 'Refunded 40 to c-19 for A-7.'

  - id: rejected
    inputs: *refund
    mocks:
      approval: { result: { decision: reject } }
    status: failed
    expect: [error.kind == 'rejected', steps.pay.result == null]

  - id: lowered
    inputs: *refund
    mocks:
      approval: { result: { decision: approve, data: { amount: 25 } } }
    expect: result == 'Refunded 25 to c-19 for A-7.'

  - id: never-raised
    inputs: *refund
    mocks:
      approval: { result: { decision: approve, data: { amount: 400 } } }
    expect: result == 'Refunded 40 to c-19 for A-7.'

  - id: shop-is-down
    inputs: *refund
    mocks:
      pay: { error: unavailable }
    status: failed
