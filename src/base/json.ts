/** Accessors for other programs' JSON. A value of the wrong type reads as absent. */
export type Json = Record<string, unknown>;

export const isObject = (value: unknown): value is Json =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

const EMPTY: Readonly<Json> = Object.freeze({});

export const asObject = (value: unknown): Readonly<Json> => (isObject(value) ? value : EMPTY);
export const asArray = (value: unknown): readonly unknown[] => (Array.isArray(value) ? value : []);
export const asObjects = (value: unknown): Json[] => asArray(value).filter(isObject);
export const asString = (value: unknown): string | undefined => (typeof value === 'string' ? value : undefined);
export const asCount = (value: unknown): number | undefined =>
  typeof value === 'number' && Number.isFinite(value) && value >= 0 ? value : undefined;
export const asOneOf = <T extends string>(choices: readonly T[], value: unknown): T | undefined =>
  choices.find((choice) => choice === value);
/** Accepts a count in quotes too, which a file may hold after it was edited or converted. */
export const asLooseCount = (value: unknown): number | undefined =>
  asCount(typeof value === 'string' && value.trim() !== '' ? Number(value) : value);
