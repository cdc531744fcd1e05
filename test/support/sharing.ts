import { spawn } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { createServer } from 'node:http';
import { dirname, join } from 'node:path';
import { sandbox } from './sandbox';
import { limitRow, HOUR_MS, writeClaude } from './spending';

export const TOKEN = `ghp_${'Zx81Qw7Lm2Vb'.repeat(3)}`;
export const PASSWORD = 'tr0ub4dor-horse9';
export const CART = Array.from({ length: 20 }, (_, line) => `line ${line + 1}\n`).join('');

function named(box, name) {
  box.git('config', 'user.name', name);
  box.git('config', 'user.email', `${name.toLowerCase()}@example.invalid`);
  return box;
}

/** A bare remote with one commit, which `desk` has made. `clone` gives another clone, by default with its own home. */
export function sharedProject(desk = sandbox('shop')) {
  const remote = join(sandbox().base, 'shop.git');
  desk.git('init', '--quiet', '--bare', '--initial-branch=main', remote);
  desk.git('init', '--quiet', '--initial-branch=main');
  named(desk, 'Desk');
  desk.write('cart.js', CART);
  desk.write('old.js', 'old\n');
  desk.git('add', '--all');
  desk.git('commit', '--quiet', '--message', 'Start');
  desk.git('remote', 'add', 'origin', remote);
  desk.git('push', '--quiet', 'origin', 'main');
  const clone = (name, box = sandbox('other place')) => {
    box.git('clone', '--quiet', remote, '.');
    return named(box, name);
  };
  return { desk, remote, clone };
}

/** Claude Code has edited, added and deleted a file, has been told secrets, and has then hit its limit. */
export function stoppedMidTask(box, id = 'vat') {
  const write = (rows, name, content) => {
    const filePath = box.write(name, content);
    return rows.tool('Write', { file_path: filePath, content }, 'ok', { toolUseResult: { filePath } });
  };
  fs.rmSync(join(box.root, 'old.js'), { force: true });
  return writeClaude(box, id, (rows) => [
    rows.prompt(
      `Add VAT in ${join(box.root, 'cart.js')}, see ${join(box.home, 'tax.md')}. Use ${TOKEN}, DB_PASSWORD=${PASSWORD}`,
    ),
    write(rows, 'cart.js', CART.replace('line 2\n', 'vat\n')),
    rows.tool(
      'Bash',
      { command: 'npm test' },
      `Exit code 1\nnot ok 1 - rounds in ${box.root}\n# tests 3\n# pass 2\n# fail 1`,
      { failed: true },
    ),
    rows.reply(`VAT is in, and I logged in with ${PASSWORD}.`),
    rows.prompt('Now round to cents'),
    write(rows, 'src/round.js', 'round 1\n'),
    rows.tool('TodoWrite', { todos: [{ content: 'Round half up', status: 'in_progress' }] }, 'ok'),
    limitRow(rows, Date.now() + 2 * HOUR_MS),
  ]);
}

/** Every object of a repository, unpacked. */
export const allObjectsOf = (box, repository) =>
  box.git('--git-dir', repository, 'cat-file', '--batch-all-objects', '--batch');

/** Serves a bare repository on loopback to those who give the password. `received` counts the bytes of each push. */
export async function serveWithPassword(box, repository, password) {
  const received = [];
  const server = createServer(async (request, response) => {
    if (request.headers.authorization !== `Basic ${btoa(`user:${password}`)}`) {
      response.writeHead(401, { 'WWW-Authenticate': 'Basic realm="git"' }).end();
      return;
    }
    const { pathname, search } = new URL(request.url, 'http://127.0.0.1');
    const body = Buffer.concat(await request.toArray());
    if (pathname.endsWith('git-receive-pack')) received.push(body.length);
    const env = {
      ...box.env,
      GIT_PROJECT_ROOT: dirname(repository),
      GIT_HTTP_EXPORT_ALL: '1',
      GIT_PROTOCOL: request.headers['git-protocol'],
      HTTP_CONTENT_ENCODING: request.headers['content-encoding'],
      REMOTE_USER: 'user',
      REQUEST_METHOD: request.method,
      CONTENT_TYPE: request.headers['content-type'],
      PATH_INFO: pathname,
      QUERY_STRING: search.slice(1),
    };
    const backend = spawn('git', ['http-backend'], { env });
    backend.stdin.end(body);
    const answer = Buffer.concat(await backend.stdout.toArray());
    const headerEnd = answer.indexOf('\r\n\r\n');
    const headers = answer
      .toString('latin1', 0, headerEnd)
      .split('\r\n')
      .map((line) => line.split(': '));
    response.writeHead(200, Object.fromEntries(headers)).end(answer.subarray(headerEnd + 4));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const close = () => new Promise((resolve) => server.close(resolve).closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}/shop.git`, received, close };
}
