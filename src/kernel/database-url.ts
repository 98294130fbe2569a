export const POSTGRES_URL = '^postgres(ql)?://'

export const isPostgresUrl = (place: string): boolean => new RegExp(POSTGRES_URL).test(place)
