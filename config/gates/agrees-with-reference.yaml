id: agrees-with-reference
description: The content says what metadata.reference says. It needs a defaultModel to judge with.
requirements:
  - id: agrees
    type: llm_judge
    criteria:
      minScore: 0.8
      rubric: |-
        The content must reach the same conclusion as the reference below, with the same key facts and figures.
        Other wording is fine, and so is more detail that does not conflict with it.
        Score below 0.5 if it contradicts the reference or lacks its main point, and name each difference.

        The reference:
        {{ metadata.reference }}
failureAction: retry
