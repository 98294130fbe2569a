id: extract-key-content
name: Extract key content
description: Lists the main themes and claims of a text.
arguments:
  - { name: content, required: true, description: The text to read. }
template: |-
  State the main themes and claims of the text below, in one short paragraph. Add nothing that it does not say.

  {{ content }}
