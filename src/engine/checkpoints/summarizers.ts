import type { Env } from '../../disk/processes';
import { asOneOf } from '../../base/json';
import { UsageError } from '../../base/problem';
import { endpointOf, HTTP_BACKENDS, httpSummarizer, MODEL_SERVICES } from '../../summaries/backends';
import type { Summarizer } from '../../summaries/summarizer';

/** Node's fetch stops waiting after this long whatever it is told. */
const LONGEST_TIMEOUT_S = 300;

/** The model that a terminal's environment chooses. A key alone chooses nothing. */
export function summarizerFromEnv(env: Env): Summarizer | undefined {
  const variable = (name: string): string | undefined => env[name]?.trim() || undefined;
  const chosen = variable('BATON_SUMMARY_BACKEND')?.toLowerCase() ?? 'off';
  if (chosen === 'off') return undefined;
  const backend = asOneOf(HTTP_BACKENDS, chosen);
  if (!backend) throw new UsageError(`BATON_SUMMARY_BACKEND must be off, ${HTTP_BACKENDS.join(' or ')}.`);
  const model = variable('BATON_SUMMARY_MODEL');
  if (!model) throw new UsageError('Set BATON_SUMMARY_MODEL to the model that should write summaries.');
  const endpoint = endpointOf({ backend, endpoint: variable('BATON_SUMMARY_ENDPOINT') });
  // A vendor's key goes to that vendor alone.
  const { keyVariable } = MODEL_SERVICES.find((service) => sameOrigin(service.endpoint, endpoint)) ?? {};
  const apiKey = variable('BATON_SUMMARY_API_KEY') ?? (keyVariable && variable(keyVariable));
  const timeoutMs = timeoutFrom(variable('BATON_SUMMARY_TIMEOUT'));
  return { ...httpSummarizer({ backend, endpoint, model, apiKey }), timeoutMs };
}

function timeoutFrom(text: string | undefined): number | undefined {
  if (text === undefined) return undefined;
  const seconds = Number(text);
  if (seconds > 0 && seconds <= LONGEST_TIMEOUT_S) return seconds * 1000;
  throw new UsageError(`BATON_SUMMARY_TIMEOUT must be a number of seconds, up to ${LONGEST_TIMEOUT_S}.`);
}

const sameOrigin = (known: string, other: string): boolean =>
  URL.canParse(other) && new URL(known).origin === new URL(other).origin;
