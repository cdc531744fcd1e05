import type { Env } from '../disk/processes';
import { asOneOf } from '../session/json';
import { UsageError } from '../session/problem';
import { endpointOf, HTTP_BACKENDS, httpSummarizer, type HttpChoice } from '../summaries/backends';
import type { Summarizer } from '../summaries/summarizer';

export { endpointFault, endpointOf, HTTP_BACKENDS, httpSummarizer } from '../summaries/backends';
export type { Summarizer } from '../summaries/summarizer';

/** Node's fetch stops waiting after this long whatever it is told. */
const LONGEST_TIMEOUT_S = 300;

export interface ModelService {
  name: string;
  backend: HttpChoice['backend'];
  endpoint: string;
  /** This variable usually holds the service's key. A service that needs no key has none. */
  keyVariable?: string;
}

export const MODEL_SERVICES: readonly ModelService[] = [
  { name: 'Ollama', backend: 'openai', endpoint: 'http://127.0.0.1:11434/v1' },
  { name: 'OpenAI', backend: 'openai', endpoint: endpointOf({ backend: 'openai' }), keyVariable: 'OPENAI_API_KEY' },
  {
    name: 'OpenRouter',
    backend: 'openai',
    endpoint: 'https://openrouter.ai/api/v1',
    keyVariable: 'OPENROUTER_API_KEY',
  },
  {
    name: 'Anthropic',
    backend: 'anthropic',
    endpoint: endpointOf({ backend: 'anthropic' }),
    keyVariable: 'ANTHROPIC_API_KEY',
  },
];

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
