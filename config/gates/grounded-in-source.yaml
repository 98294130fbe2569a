id: grounded-in-source
description: Every claim is supported by metadata.source. It needs a defaultModel to judge with.
requirements:
  - id: grounded
    type: llm_judge
    criteria:
      minScore: 0.8
      rubric: |-
        Each factual claim of the content must be stated in the source below, or follow from it directly.
        Leaving things out is fine. Score below 0.5 if any claim is unsupported, and name each such claim.

        The source:
        {{ metadata.source }}
failureAction: retry
