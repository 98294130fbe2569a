id: product-blurb
description: The gate lets a good blurb through, has a boast repaired, and leaves a hopeless one to a person.
workflowId: product-blurb
expect: result contains 'warranty'
cases:
  - id: first-try
    mocks:
      write: { result: 'A steel kettle that boils fast, with a two-year warranty.' }

  - id: repaired
    inputs: { product: a wool scarf }
    mocks:
      write:
        results:
          - The best ever scarf!
          - A soft wool scarf for cold mornings, with a one-year warranty.
    expect: result contains 'cold mornings'

  - id: corrected-by-a-person
    mocks:
      write: { result: Revolutionary! }
      write/escalation:
        result: { decision: approve, result: 'A plain steel kettle, with a two-year warranty.' }
    expect: result contains 'plain steel'
