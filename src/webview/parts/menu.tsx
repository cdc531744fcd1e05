import type { VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { Icon, moveFocus } from './controls';

export interface MenuItem {
  label: string;
  run: () => void;
}

export function Menu({ label, items }: { label: string; items: MenuItem[] }): VNode {
  const [open, setOpen] = useState(false);
  const opener = useRef<HTMLButtonElement>(null);
  const menu = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => menu.current?.querySelector('button')?.focus(), [open]);
  const close = (): void => {
    opener.current?.focus();
    setOpen(false);
  };
  return (
    <div
      class="menu-holder"
      onFocusOut={(event) => event.currentTarget.contains(event.relatedTarget as Node) || setOpen(false)}
    >
      <button
        ref={opener}
        class="icon-button"
        title={label}
        aria-label={label}
        aria-haspopup="menu"
        aria-expanded={open}
        onClick={() => setOpen(!open)}
      >
        <Icon name="ellipsis" />
      </button>
      {open && (
        <div
          ref={menu}
          class="menu"
          role="menu"
          aria-label={label}
          onKeyDown={(event) => (event.key === 'Escape' ? close() : moveFocus(event, 'ArrowUp', 'ArrowDown'))}
        >
          {items.map((item) => (
            <button
              key={item.label}
              role="menuitem"
              tabIndex={-1}
              onMouseEnter={(event) => event.currentTarget.focus()}
              onClick={() => {
                close();
                item.run();
              }}
            >
              {item.label}
            </button>
          ))}
        </div>
      )}
    </div>
  );
}
