id: well-formed-markdown
description: A Markdown document with prose under headings, none of them empty and no level skipped.
requirements:
  - type: format_validation
    criteria:
      allowedFormats: [markdown]
      structureRules: [has_headings, proper_headings, has_paragraphs]
failureAction: retry
