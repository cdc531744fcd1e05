import type { VNode } from 'preact';
import { baseName } from '../../base/text';

interface FileLinkProps {
  path: string;
  line?: number;
  /** Left out where the file cannot be opened. */
  onOpen?: () => void;
  tabIndex?: number;
}

/** A file as the editor's own lists show one: its name, then its folder. */
export function FileLink({ path, line, onOpen, tabIndex }: FileLinkProps): VNode {
  const name = baseName(path);
  const suffix = line === undefined ? '' : `:${line}`;
  const parts = (
    <>
      <span class="file-name">{name + suffix}</span> <span class="file-folder">{path.slice(0, -name.length - 1)}</span>
    </>
  );
  return onOpen ? (
    <button
      class="file"
      title={path + suffix}
      aria-label={`Open ${path}${suffix}`}
      tabIndex={tabIndex}
      onClick={onOpen}
    >
      {parts}
    </button>
  ) : (
    <span class="file" title={path + suffix}>
      {parts}
    </span>
  );
}

export const LineCounts = ({ added, removed }: { added?: number | null; removed?: number | null }): VNode | null =>
  added || removed ? (
    <span class="line-counts" role="img" aria-label={`${added ?? 0} lines added, ${removed ?? 0} removed`}>
      {Boolean(added) && <span class="added">+{added}</span>}{' '}
      {Boolean(removed) && <span class="removed">−{removed}</span>}
    </span>
  ) : null;
