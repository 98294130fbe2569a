id: no-invented-numbers
description: Every number, clock time, citation and link is in metadata.source. It calls no model.
requirements:
  - type: grounded
failureAction: retry
