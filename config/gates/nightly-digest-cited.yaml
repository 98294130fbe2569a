id: nightly-digest-cited
description: Each sentence cites one of metadata.source, which has its numbers, quotations and links. It calls no model.
requirements:
  - type: grounded
    criteria: { kinds: [numbers, quotations, citations, links], mustCite: true }
  - type: count
    criteria: { of: list_items, min: 1 }
failureAction: retry
