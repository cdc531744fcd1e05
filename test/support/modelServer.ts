import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';

export const API_KEY = 'dummy-key-for-tests';

const isText = (value) => typeof value === 'string' && value !== '';
const hasRoles = ({ messages }, roles) =>
  Array.isArray(messages) && messages.every(({ role, content }) => roles.includes(role) && isText(content));

/** What each API's reference asks of a request, and the shape of its answers. */
const APIS = {
  '/v1/chat/completions': {
    key: (headers) => headers.authorization?.replace(/^Bearer /, ''),
    accepts: (body) => hasRoles(body, ['system', 'user']),
    reply: (content, stop = 'stop') => ({
      object: 'chat.completion',
      choices: [{ index: 0, message: { role: 'assistant', content, refusal: null }, finish_reason: stop }],
    }),
    error: (message) => ({ error: { message, type: 'invalid_request_error', param: null, code: null } }),
  },
  '/v1/messages': {
    key: (headers) => headers['x-api-key'],
    accepts: (body, headers) =>
      headers['anthropic-version'] === '2023-06-01' && body.max_tokens >= 1 && hasRoles(body, ['user']),
    reply: (text, stop = 'end_turn') => ({
      type: 'message',
      role: 'assistant',
      content: [{ type: 'thinking', thinking: 'Hmm', signature: '' }, ...(text ? [{ type: 'text', text }] : [])],
      stop_reason: stop,
    }),
    error: (message) => ({ type: 'error', error: { type: 'invalid_request_error', message } }),
  },
};

/**
 * A loopback server that speaks both APIs. A sound request gets `text`; set `respond(response, api)` to answer otherwise.
 */
export async function modelServer() {
  const model = { text: 'Paging is half done.', key: API_KEY, respond: undefined, requests: [] };
  const server = createServer(async (request, response) => {
    const { url, method, headers } = request;
    const body = await json(request);
    model.requests.push({ url, headers, body });
    const api = method === 'POST' && APIS[url];
    const send = (status, data) =>
      response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(data));
    if (!api) response.writeHead(404).end('404 page not found');
    else if (api.key(headers) !== model.key) send(401, api.error(`Incorrect API key provided: ${api.key(headers)}`));
    else if (!isText(body.model) || body.stream || !api.accepts(body, headers)) send(400, api.error('Bad request'));
    else if (model.respond) model.respond(Object.assign(response, { send }), api);
    else send(200, api.reply(model.text));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return Object.assign(model, {
    endpoint: `http://127.0.0.1:${server.address().port}/v1`,
    close() {
      server.closeAllConnections();
      return new Promise((resolve) => server.close(resolve));
    },
  });
}
