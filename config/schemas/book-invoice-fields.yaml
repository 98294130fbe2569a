id: book-invoice-fields
fields:
  - { name: supplier, type: string, required: true, description: The name of the company that sent the invoice. }
  - { name: number, type: string, required: true, description: The invoice's own number. }
  - { name: currency, type: string, required: true, description: 'An ISO 4217 code, such as EUR.' }
  - { name: net, type: number, required: true, description: The amount before tax. }
  - { name: tax, type: number, required: true, description: 'The amount of tax, or 0.' }
  - { name: total, type: number, required: true, description: The amount to pay. }
