import * as fs from 'node:fs';
import { join } from 'node:path';
import { realPath, relativeInside } from '../../disk/paths';
import { repositoryAt, type UserRepository } from '../../disk/gitFolders';
import { readText, statIfPresent } from '../../disk/read';
import { foldersOf } from './treePaths';

/** A project with no `.gitignore` gets these rules, which cover what tools can download or build again. */
const DEFAULTS = [
  'node_modules/',
  'bower_components/',
  '.venv/',
  'venv/',
  '__pycache__/',
  '*.pyc',
  '.mypy_cache/',
  '.pytest_cache/',
  '.ruff_cache/',
  '.tox/',
  '.gradle/',
  '.next/',
  '.cache/',
  '.terraform/',
  'dist/',
  'target/',
  '.hg/',
  '.svn/',
  '.jj/',
  '.DS_Store',
  'Thumbs.db',
];

export interface RuleSources {
  checkout: string;
  globalFile: string | undefined;
  around: UserRepository | undefined;
  /** The repositories inside the checkout. */
  nested: Iterable<string>;
  excluded: readonly string[];
}

/** Every rule that git would not find by itself in the checkout's `.gitignore` files, weakest first. */
export function ignoreRules({ checkout, globalFile, around, nested, excluded }: RuleSources): string {
  const depth = around && relativeInside(around.root, checkout);
  const prefix = depth ? `${depth}/` : '';
  const inherited = (prefix ? ['', ...foldersOf(depth ?? '')] : []).flatMap((folder) =>
    seenFromBelow(rulesIn(join(around?.root ?? '', folder, '.gitignore')), prefix.slice(folder.length)),
  );
  const hasRules = inherited.length > 0 || fs.existsSync(join(checkout, '.gitignore'));
  return [
    ...(hasRules ? [] : DEFAULTS),
    ...rulesIn(globalFile),
    ...seenFromBelow(excludesOf(around), prefix),
    ...inherited,
    ...[...nested].sort().flatMap((folder) => seenFromAbove(excludesOf(repositoryAt(join(checkout, folder))), folder)),
    // A bare repository may lie among its worktrees, with the store in it.
    ...[...excluded, around?.commonDir ?? ''].flatMap((folder) => ruleFor(folder, checkout)),
    '.agent-trace',
    '',
  ].join('\n');
}

const asLiteral = (path: string): string => path.replace(/[\\*?[]/g, '\\$&').replace(/[\r\n]/g, '?');

function ruleFor(folder: string, checkout: string): string[] {
  const path = relativeInside(checkout, realPath(folder));
  return path && path !== '.git' ? [`/${asLiteral(path)}/`] : [];
}

const excludesOf = (repository: UserRepository | undefined): string[] =>
  rulesIn(repository && join(repository.commonDir, 'info', 'exclude'));

function rulesIn(file: string | undefined): string[] {
  if (file === undefined || !statIfPresent(file)?.isFile()) return [];
  return (readText(file) ?? '').split(/\r?\n/).filter((line) => line.trim() !== '' && !line.startsWith('#'));
}

function parseRule(rule: string): { sign: string; pattern: string; anchored: boolean } {
  const sign = rule.startsWith('!') ? '!' : '';
  const pattern = rule.slice(sign.length);
  return { sign, pattern: pattern.replace(/^\//, ''), anchored: pattern.trimEnd().slice(0, -1).includes('/') };
}

/** The rules of `folder`, as the checkout above it has to spell them. */
function seenFromAbove(rules: string[], folder: string): string[] {
  const literal = asLiteral(folder);
  return rules
    .map(parseRule)
    .map(({ sign, pattern, anchored }) => `${sign}/${literal}${anchored ? '' : '**/'}${pattern}`);
}

/** The rules of a folder above the checkout, which lies at `prefix` in it. Rules for other places drop out. */
function seenFromBelow(rules: string[], prefix: string): string[] {
  return rules.flatMap((rule) => {
    const { sign, pattern, anchored } = parseRule(rule);
    if (!anchored) return [rule];
    const parts = pattern.split('/');
    for (const name of prefix.split('/').slice(0, -1)) {
      if (parts[0] === '**') break;
      if (![name, '*'].includes(parts.shift() ?? '')) return [];
    }
    return parts.join('') === '' ? [] : [`${sign}/${parts.join('/')}`];
  });
}
