id: book-invoice
description: Reads an invoice from a PDF, books it in the service `book-invoice-erp`, and schedules its payment. If that fails, the booking is undone.
inputSchema:
  type: object
  required: [invoice]
  properties:
    invoice: { type: string, format: data-url, contentMediaType: application/pdf }
steps:
  - id: read
    type: prompt
    output: fields
    config:
      prompt: Read this invoice. Copy each figure as it is printed, even if the figures do not add up.
      attachments: ['{{ invoice }}']
      responseSchema: book-invoice-fields
    gates: [book-invoice-check]

  - id: book
    type: http
    output: booking
    config: { service: book-invoice-erp, method: POST, path: /bookings, body: '{{ fields }}' }
    undo:
      type: http
      config: { service: book-invoice-erp, method: DELETE, path: '/bookings/{{ result.id }}' }

  - id: pay
    type: http
    config: { service: book-invoice-erp, method: POST, path: /payments, body: { booking: '{{ booking.id }}' } }
result:
  booking: '{{ booking.id }}'
  total: '{{ fields.total }}'
