import { until } from '../../support/sandbox';

/** How long any one thing may take to appear in the editor. It costs time only when a test fails: lower it to debug. */
export const PATIENCE_MS = Number(process.env.BATON_PATIENCE_MS ?? 90_000);

export const eventually = (check, what) => until(check, what, PATIENCE_MS);

/** Resolves with the text that `read` gives, once it holds `wanted`: a substring or a RegExp. */
export const textHolding = (read, wanted) =>
  eventually(async () => {
    const text = await read();
    if (typeof wanted === 'string' ? text.includes(wanted) : wanted.test(text)) return text;
    throw new Error(`The text was:\n${text}`);
  }, wanted);
