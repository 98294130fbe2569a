id: checked-answer
description: A number that is not in the text is repaired, or else the execution fails.
workflowId: checked-answer
cases:
  - id: repaired
    mocks:
      answer: { results: [It lasts 5 years., It lasts 2 years.] }
    expect: steps.answer.result == 'It lasts 2 years.'

  - id: never-right
    mocks:
      answer: { result: It lasts 5 years. }
    status: failed
    expect: error.kind == 'gate_failed'
