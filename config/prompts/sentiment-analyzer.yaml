id: sentiment-analyzer
name: Analyze sentiment
description: Says whether a text is positive, negative or mixed, and why.
arguments:
  - { name: content, description: The text to judge. }
  - { name: previous, description: 'In a workflow, the result of the step before. It is judged in place of content.' }
template: |-
  Say whether the text below is positive, negative, mixed or neutral, and give your reasons in two sentences.

  {{ previous | default: content }}
