id: support-agent-refund
description: The model is told of a refund only when the shop has made it.
workflowId: support-agent-refund
cases:
  - id: paid
    inputs: { messageId: m-1, customer: c-19, order: A-7, amount: 40 }
    mocks:
      pay: { result: {} }
    expect: result == 'Refunded 40 to c-19 for A-7.'

  - id: shop-is-down
    inputs: { messageId: m-1, customer: c-19, order: A-7, amount: 40 }
    mocks:
      pay: { error: unavailable }
    status: failed
