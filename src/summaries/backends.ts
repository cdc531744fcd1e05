import type { Options, RetryOptions } from 'ky';
import { asArray, asObject, asObjects, asString, type Json } from '../base/json';
import { maskAndClip } from '../analysis/secrets/mask';
import { messageOf } from '../base/problem';
import { oneLine } from '../base/text';
import type { SummaryRequest } from './request';
import type { Summarizer } from './summarizer';

export const HTTP_BACKENDS = ['openai', 'anthropic'] as const;

export interface HttpChoice {
  backend: (typeof HTTP_BACKENDS)[number];
  /** The API's base address, up to its version. Default: the vendor's own. */
  endpoint?: string;
  model: string;
  apiKey?: string;
}

interface Api {
  endpoint: string;
  path: string;
  headers(apiKey: string | undefined): Record<string, string>;
  body(request: SummaryRequest): Json;
  text(reply: Json): string;
  stopReason(reply: Json): unknown;
}

const MAX_REPLY_BYTES = 1024 * 1024;
const ERROR_CHARS = 300;
const LONGEST_WAIT_S = 60;
const PASSING_STATUSES = [408, 409, 429, ...Array.from({ length: 100 }, (_, offset) => 500 + offset)];

const CUT_OFF = 'the reply was cut off at the limit of the model’s output, which its thinking counts towards';
const REFUSED = 'the model refused to answer';
/** The reasons for stopping, in either API, that leave no whole summary. */
const UNFINISHED = new Map<unknown, string>([
  ['length', CUT_OFF],
  ['max_tokens', CUT_OFF],
  ['model_context_window_exceeded', 'the reply was cut off because the model’s context was full'],
  ['content_filter', REFUSED],
  ['refusal', REFUSED],
]);

/** Names a wait that the server asks for and that is too long to sit out. */
function longWait({ headers }: Response): string | undefined {
  const asked = headers.get('retry-after') ?? '';
  const seconds = Math.round(Number(asked) || (Date.parse(asked) - Date.now()) / 1000);
  return seconds > LONGEST_WAIT_S ? `it asks to wait ${seconds} s` : undefined;
}

const RETRY: RetryOptions = {
  limit: 2,
  methods: ['post'],
  statusCodes: PASSING_STATUSES,
  afterStatusCodes: PASSING_STATUSES,
  maxRetryAfter: LONGEST_WAIT_S * 1000,
};

/** Sends a request, and again after a passing error. A reply with an error status is returned, since its body says why. */
async function postWithRetries(url: URL, options: Options): Promise<Response> {
  // Loading ky loads Node's fetch, which would slow the start of every command.
  const { default: ky, HTTPError } = await import('ky');
  const shouldRetry: RetryOptions['shouldRetry'] = ({ error }) =>
    error instanceof HTTPError && longWait(error.response) ? false : undefined;
  try {
    return await ky.post(url, { ...options, retry: { ...RETRY, shouldRetry }, timeout: false });
  } catch (error) {
    if (error instanceof HTTPError) return error.response;
    throw error;
  }
}

const firstChoice = (reply: Json): Json => asObject(asArray(reply.choices)[0]);

const textOf = (content: unknown): string =>
  asString(content) ??
  asObjects(content)
    .map((block) => (block.type === 'text' ? (asString(block.text) ?? '') : ''))
    .join('');

const APIS: Record<HttpChoice['backend'], Api> = {
  openai: {
    endpoint: 'https://api.openai.com/v1',
    path: 'chat/completions',
    headers: (apiKey) => ({ ...(apiKey && { authorization: `Bearer ${apiKey}` }) }),
    // No output limit: OpenAI's reasoning models refuse `max_tokens`, and Ollama does not list its successor.
    body: ({ system, prompt }) => ({
      messages: [
        { role: 'system', content: system },
        { role: 'user', content: prompt },
      ],
    }),
    text: (reply) => textOf(asObject(firstChoice(reply).message).content),
    stopReason: (reply) => firstChoice(reply).finish_reason,
  },
  anthropic: {
    endpoint: 'https://api.anthropic.com/v1',
    path: 'messages',
    headers: (apiKey) => ({ 'anthropic-version': '2023-06-01', ...(apiKey && { 'x-api-key': apiKey }) }),
    body: ({ system, prompt }) => ({ max_tokens: 4096, system, messages: [{ role: 'user', content: prompt }] }),
    text: (reply) => textOf(reply.content),
    stopReason: (reply) => reply.stop_reason,
  },
};

/** Where requests go, without a trailing slash. */
export const endpointOf = ({ backend, endpoint }: Pick<HttpChoice, 'backend' | 'endpoint'>): string =>
  (endpoint?.trim() || APIS[backend].endpoint).replace(/\/+$/, '');

/** Why an endpoint cannot be used, if it cannot. It never quotes the address, which may hold a password. */
export function endpointFault(endpoint: string): string | undefined {
  const url = URL.canParse(endpoint) ? new URL(endpoint) : undefined;
  if (!url || !/^https?:$/.test(url.protocol)) return 'the endpoint must start with http:// or https://';
  return url.username || url.password ? 'the endpoint must not hold a user name or password' : undefined;
}

export function httpSummarizer(choice: HttpChoice): Summarizer {
  const api = APIS[choice.backend];
  const apiKey = choice.apiKey?.trim() || undefined;
  // Servers, and fetch itself, repeat a key that they turn down.
  const safe = (text: string): string =>
    oneLine(maskAndClip(apiKey ? text.replaceAll(apiKey, '[key]') : text, ERROR_CHARS));

  async function post(request: SummaryRequest, signal: AbortSignal): Promise<[Response, string | undefined]> {
    const url = urlOf(endpointOf(choice), api.path);
    try {
      const response = await postWithRetries(url, {
        headers: api.headers(apiKey),
        json: { model: choice.model, stream: false, ...api.body(request) },
        // A redirect would take the key and the session's text to a host that the user never chose.
        redirect: 'manual',
        signal,
      });
      return [response, await readLimited(response)];
    } catch (error) {
      // eslint-disable-next-line preserve-caught-error -- the original may quote the key
      throw new Error(`the connection to ${url.host} failed: ${safe(networkCause(error))}`);
    }
  }

  return {
    label: choice.model,
    async complete(request, signal) {
      const [response, text] = await post(request, signal);
      if (text === undefined) throw new Error('the reply is larger than the limit of 1 MB');
      const reply = parseReply(text);
      const complaint = reply && complaintIn(reply);
      if (!response.ok) {
        const reason = safe(`HTTP ${response.status}: ${complaint ?? response.statusText}`);
        throw new Error([reason, longWait(response)].filter(Boolean).join('; '));
      }
      if (!reply) throw new Error('the reply was not JSON; check the endpoint');
      if (complaint) throw new Error(safe(complaint));
      const unfinished = UNFINISHED.get(api.stopReason(reply));
      if (unfinished) throw new Error(unfinished);
      return api.text(reply);
    },
  };
}

function urlOf(endpoint: string, path: string): URL {
  const fault = endpointFault(endpoint);
  if (fault) throw new Error(fault);
  const url = new URL(endpoint);
  // A bare host stands for the usual version prefix, and a pasted full address is taken as it is.
  const base = url.pathname === '/' ? '/v1' : url.pathname;
  url.pathname = base.endsWith(`/${path}`) ? base : `${base}/${path}`;
  return url;
}

/** fetch says only "fetch failed", and keeps the reason one level down, or two where a name has several addresses. */
function networkCause(error: unknown): string {
  if (error instanceof AggregateError) return networkCause(error.errors[0]);
  return error instanceof Error && error.cause ? networkCause(error.cause) : messageOf(error);
}

/** Undefined for a body over the limit. */
async function readLimited({ body }: Response): Promise<string | undefined> {
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of (body ?? []) as AsyncIterable<Uint8Array>) {
    bytes += chunk.length;
    if (bytes > MAX_REPLY_BYTES) return undefined;
    chunks.push(chunk);
  }
  return Buffer.concat(chunks).toString();
}

function parseReply(text: string): Json | undefined {
  try {
    return text.trim() === '' ? {} : asObject(JSON.parse(text));
  } catch {
    return undefined;
  }
}

/** OpenRouter reports a failure during generation with status 200, and Ollama may give a bare string. */
function complaintIn(reply: Json): string | undefined {
  const choice = firstChoice(reply);
  const error = reply.error ?? choice.error;
  const refusal = asString(asObject(choice.message).refusal);
  if (refusal) return `${REFUSED}: ${refusal}`;
  const { message, metadata } = asObject(error);
  // OpenRouter's own message says only that a provider failed.
  const parts = [error, message, asObject(metadata).raw].map((part) => asString(part));
  return parts.filter(Boolean).join(': ') || undefined;
}

export interface ModelService {
  name: string;
  backend: HttpChoice['backend'];
  endpoint: string;
  /** Where its users keep their key. A service that needs no key has none. */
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
