id: book-invoice
description: Only a checked invoice is booked, and a booking whose payment fails is undone.
workflowId: book-invoice
mocks:
  read:
    result: &right { supplier: Alder Paper, number: A-17, currency: EUR, net: 100, tax: 19, total: 119 }
  read/book-invoice-check: { result: true }
  book: { result: { id: B-1 } }
  pay: { result: {} }
cases:
  - id: booked
    files: &sample { invoice: book-invoice.pdf }
    expect: [result.booking == 'B-1', result.total == 119, steps.book.undo == null]

  - id: misread-then-repaired
    files: *sample
    mocks:
      read:
        results:
          - &wrong { supplier: Alder Paper, number: A-17, currency: EUR, net: 100, tax: 19, total: 191 }
          - *right
      read/book-invoice-check: { results: [{ passed: false, hint: Net and tax do not add up to the total. }, true] }
    expect: result.total == 119

  - id: rejected-by-a-person
    files: *sample
    mocks:
      read: { result: *wrong }
      read/book-invoice-check: { result: false }
      read/escalation: { result: { decision: reject } }
    status: failed
    expect: [error.kind == 'rejected', steps.book.result == null]

  - id: check-is-down
    files: *sample
    mocks:
      read/book-invoice-check: { error: unavailable }
    status: failed
    expect: [error.stepId == 'read', steps.book.result == null]

  - id: booking-refused
    files: *sample
    mocks:
      book: { error: bad_request }
    status: failed
    expect: [error.stepId == 'book', steps.book.undo == null, steps.pay.result == null]

  - id: payment-refused
    files: *sample
    mocks:
      pay: { error: bad_request }
    status: failed
    expect: [error.stepId == 'pay', steps.book.undo.status == 'completed']
