id: nightly-digest
description: A wrong number or citation is repaired, or else nothing is published.
workflowId: nightly-digest
mocks:
  fetch:
    result:
      - { title: Sales, url: 'https://wiki.example/sales', text: 'We sold 1,200 kettles.', views: 55 }
      - { title: Support, url: 'https://wiki.example/support', text: We closed 87 tickets. }
  summaries: { result: A good month. }
  digest: { result: &sound "- We sold 1,200 kettles [1].\n- We closed 87 tickets [2]." }
  publish: { result: {} }
cases:
  - id: published
    expect:
      - "result contains '[2] Support: https://wiki.example/support'"
      - steps.publish.status == 'completed'

  - id: wrong-citation-is-repaired
    mocks:
      digest: { results: ['- We closed 87 tickets [1].', *sound] }
    expect: result contains '87 tickets [2]'

  - id: missing-citation-is-repaired
    mocks:
      digest: { results: ['- We sold 87 kettles.', *sound] }
    expect: result contains '1,200 kettles [1]'

  - id: invented-number-in-a-summary
    mocks:
      summaries: { result: We sold 55 kettles. }
    status: failed
    expect: [error.stepId == 'summaries', error.kind == 'gate_failed']

  - id: invented-number-in-the-digest
    mocks:
      digest: { result: '- We sold 1,300 kettles [1].' }
    status: failed
    expect: [error.stepId == 'digest', error.kind == 'gate_failed']

  - id: no-documents
    mocks:
      fetch: { result: [] }
    expect: [steps.digest.status == 'skipped', steps.publish.status == 'skipped']

  - id: given-documents
    inputs:
      documents: [{ title: Plant, url: 'https://wiki.example/plant', text: Waste fell by 12%. }]
    mocks:
      digest: { result: '- Waste fell by 12% [1].' }
    expect: [steps.fetch.status == 'skipped', steps.publish.status == 'skipped', "result contains '12% [1]'"]

  - id: library-is-down
    mocks:
      fetch: { error: unavailable }
    status: failed
    expect: error.stepId == 'fetch'
