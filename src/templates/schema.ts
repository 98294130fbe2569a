import Type, { type Static } from 'typebox'
import { IDENTITY, Metadata } from '../definitions/kind.js'
import { Choice, Dictionary, Either, Form, Id, OpenObject, Strict, Time } from '../kernel/shapes.js'

const FieldType = Choice(['string', 'number', 'integer', 'boolean', 'array', 'object'])

const Field = Strict({
  name: Type.String({ minLength: 1, maxLength: 200 }),
  type: FieldType,
  description: Type.Optional(Type.String()),
  required: Type.Optional(Type.Boolean({ description: 'False by default.' })),
  validation: Type.Optional(OpenObject('JSON Schema keywords, such as `minLength`.')),
  itemType: Type.Optional(
    Either(Type.String(), OpenObject('Of an array: the type of its items, or their JSON Schema.')),
  ),
  properties: Type.Optional(OpenObject('Of an object: a JSON Schema for each property.')),
  placeholder: Type.Optional(
    Form('^(\\{\\{[^{}]+\\}\\}|[^{}]+)$', 'a placeholder such as "{{TITLE}}"', 'By default the name in capitals.'),
  ),
})
export type Field = Static<typeof Field>

export const ResponseSchema = Strict({
  ...IDENTITY,
  fields: Type.Array(Field, { minItems: 1 }),
  metadata: Type.Optional(Metadata),
})
export type ResponseSchema = Static<typeof ResponseSchema>

export const GenerateOptions = Strict({
  includeMetadata: Type.Optional(Type.Boolean({ description: 'True by default.' })),
  validateResponse: Type.Optional(Type.Boolean({ description: 'When false, invalid data is marked and not refused.' })),
  format: Type.Optional(Choice(['structured', 'hydrated'], { description: '`hydrated` adds the filled template.' })),
})
export type GenerateOptions = Static<typeof GenerateOptions>

const FieldValidation = Strict({
  valid: Type.Boolean(),
  errors: Type.Optional(Type.Array(Type.String())),
  length: Type.Optional(Type.Integer()),
  range: Type.Optional(Choice(['within_bounds', 'out_of_bounds'])),
  count: Type.Optional(Type.Integer()),
  complete: Type.Optional(Type.Boolean({ description: 'Whether every declared property is there.' })),
})
export type FieldValidation = Static<typeof FieldValidation>

export const TemplateResponse = Strict({
  schemaId: Id,
  revision: Type.Integer(),
  schemaVersion: Type.String({ description: "The schema's `version`, else its revision." }),
  generated: Time,
  template: Dictionary(Type.String()),
  placeholders: OpenObject('The value of each placeholder.'),
  hydrated: Type.Optional(OpenObject('The template, filled.')),
  metadata: Type.Optional(Strict({ tokenCount: Type.Integer(), fieldValidation: Dictionary(FieldValidation) })),
})
export type TemplateResponse = Static<typeof TemplateResponse>
