import type { VNode } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import { FILTER_KINDS, type Filter, type FilterKind } from '../../render/timeline/filter';
import { Icon, moveFocus } from '../parts/controls';

const KINDS: Record<FilterKind, { icon: string; label: string }> = {
  conversation: { icon: 'comment-discussion', label: 'Conversation' },
  files: { icon: 'files', label: 'Files' },
  commands: { icon: 'terminal', label: 'Commands and tools' },
  notes: { icon: 'checklist', label: 'Notes and plans' },
  errors: { icon: 'error', label: 'Failures' },
  checkpoints: { icon: 'milestone', label: 'Checkpoints' },
};

interface Props {
  filter: Filter;
  /** How many rows it lets through, while it filters. */
  matches?: number;
  onChange: (filter: Filter) => void;
  /** The user wants to go on to the rows. */
  onLeave: () => void;
}

export function FilterBar({ filter, matches, onChange, onLeave }: Props): VNode {
  const input = useRef<HTMLInputElement>(null);
  useEffect(() => {
    const onKeyDown = (event: KeyboardEvent): void => {
      const isFind = event.key === 'f' && (event.ctrlKey || event.metaKey) && !event.altKey;
      if (!isFind && (event.key !== '/' || event.target === input.current)) return;
      event.preventDefault();
      input.current?.focus();
      input.current?.select();
    };
    document.addEventListener('keydown', onKeyDown);
    return () => document.removeEventListener('keydown', onKeyDown);
  }, []);

  const toggle = (kind: FilterKind): void => {
    const others = filter.kinds.filter((other) => other !== kind);
    onChange({ ...filter, kinds: filter.kinds.includes(kind) ? others : [...others, kind] });
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.key !== 'ArrowDown' && event.key !== 'Enter') return;
    event.preventDefault();
    onLeave();
  };
  return (
    <div class="filter-bar" role="search">
      <div class="filter-box">
        <input
          ref={input}
          type="text"
          placeholder="Filter entries"
          aria-label="Filter entries"
          spellcheck={false}
          value={filter.text}
          onInput={(event) => onChange({ ...filter, text: event.currentTarget.value })}
          onKeyDown={onKeyDown}
        />
        <span class="matches" role="status">
          {matches !== undefined && `${matches.toLocaleString()} shown`}
        </span>
      </div>
      <div class="kinds" role="toolbar" aria-label="Show only" onKeyDown={(event) => moveFocus(event)}>
        {FILTER_KINDS.map((kind, index) => (
          <button
            key={kind}
            class="icon-button"
            title={`Show only: ${KINDS[kind].label}`}
            aria-label={KINDS[kind].label}
            aria-pressed={filter.kinds.includes(kind)}
            tabIndex={index === 0 ? 0 : -1}
            onClick={() => toggle(kind)}
          >
            <Icon name={KINDS[kind].icon} />
          </button>
        ))}
      </div>
    </div>
  );
}
