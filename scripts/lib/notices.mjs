import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

const PACKAGE_FOLDER = /^.*node_modules\/(?:@[^/]+\/)?[^/]+/;
/**
 * The MCP SDK is itself a bundle, which marks each library in it with such a comment and carries no licence for it.
 * Those that nothing else installs are among the dependencies for their licence alone.
 */
const INLINED_PACKAGE = /(?<=^\/\/#region .*\/\.pnpm\/[^/]+\/)node_modules\/(?:@[^/]+\/)?[^/]+/gm;
const NOTICE_FILE = /^(?:licen[cs]e|copying|notice|third.?party)/i;
const RULE = '-'.repeat(80);

function noticeOf(folder) {
  const { name, license, author, repository } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  const files = readdirSync(folder).filter((file) => NOTICE_FILE.test(file));
  if (files.length === 0)
    throw new Error(`${folder} is bundled and has no licence file, so its notice cannot be written.`);
  const credit = [author?.name ?? author, repository?.url ?? repository].filter(Boolean);
  const texts = files.sort().map((file) => readFileSync(join(folder, file), 'utf8').trim());
  return [[`${name} (${license})`, ...credit].join('\n'), ...texts].join('\n\n');
}

function packagesIn(root, path) {
  const own = PACKAGE_FOLDER.exec(path);
  if (!own) return [];
  const code = path.endsWith('js') ? readFileSync(join(root, path), 'utf8') : '';
  return [own[0], ...(code.match(INLINED_PACKAGE) ?? [])];
}

/** The licences of every package that gave a byte to the bundles that esbuild's `metafiles` describe. */
export function thirdPartyNotices(root, metafiles) {
  const folders = metafiles
    .flatMap(({ outputs }) => Object.values(outputs))
    .flatMap(({ inputs }) => Object.entries(inputs))
    .filter(([, { bytesInOutput }]) => bytesInOutput > 0)
    .flatMap(([path]) => packagesIn(root, path));
  const notices = new Set([...new Set(folders)].map((folder) => noticeOf(join(root, folder))).sort());
  return `${['Baton bundles the following works, each under its own licence.', ...notices].join(`\n\n${RULE}\n`)}\n`;
}
