id: answers-the-question
description: The content answers metadata.question. It needs a defaultModel to judge with.
requirements:
  - id: answers
    type: llm_judge
    criteria:
      minScore: 0.8
      rubric: |-
        The content must answer the question below, in each of its parts. Do not judge its style, or whether it is true.
        Score below 0.5 if it evades the question, answers another one or leaves a part out, and say what is still open.

        The question:
        {{ metadata.question }}
failureAction: retry
