id: summarize-document
description: Each chunk gets a summary, and the result is the summary of those.
workflowId: summarize-document
mocks:
  parts: { results: [The harbour opened., The harbour grew.] }
  whole: { result: The harbour opened and grew. }
cases:
  - id: one-chunk
    inputs: { content: The harbour opened in 1887. }
    expect:
      - steps.parts.result.size == 1
      - result == 'The harbour opened and grew.'

  - id: two-chunks
    inputs:
      chunkTokens: 25
      content: |-
        The harbour opened in 1887, with one stone pier and a crane that two horses turned.

        By 1920 it had four piers, a railway, and more trade than any other on the coast.
    expect:
      - steps.parts.result.size == 2
      - steps.parts.result[1] == 'The harbour grew.'

  - id: model-is-down
    inputs: { content: The harbour opened in 1887. }
    mocks:
      whole: { error: unavailable }
    status: failed
    expect: error.stepId == 'whole'
