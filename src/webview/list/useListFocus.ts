import type { RefObject } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';

const LIST_KEYS = ['ArrowUp', 'ArrowDown', 'PageUp', 'PageDown', 'Home', 'End'];

export interface ListFocus {
  /** Focuses the list's one stop for Tab. */
  take: () => void;
  /** Focuses a row now, or as soon as the editor gives the page the focus. */
  claim: (row: HTMLElement) => void;
}

/** Gives the rows the focus when the page opens, and when a key for moving is pressed while nothing has it. */
export function useListFocus(scroller: RefObject<HTMLElement | null>): ListFocus {
  const isClaimed = useRef(true);
  const tabStop = (): HTMLElement | null | undefined => scroller.current?.querySelector('.row[tabindex="0"]');
  const take = (): void => tabStop()?.focus({ preventScroll: true });
  const settleClaim = (): void => {
    // Focusing a row of a page that lacks the focus would pull it out of an editor, a terminal or a quick pick.
    if (!isClaimed.current || !document.hasFocus() || !tabStop()) return;
    isClaimed.current = false;
    take();
  };
  const claim = (row: HTMLElement): void => {
    isClaimed.current = !document.hasFocus();
    if (document.hasFocus()) row.focus({ preventScroll: true });
  };

  useLayoutEffect(settleClaim);
  useLayoutEffect(() => {
    const listening = new AbortController();
    const options = { signal: listening.signal };
    const onKeyDown = (event: KeyboardEvent): void => {
      const isAdrift = event.target === document.body || event.target === scroller.current;
      if (!isAdrift || !LIST_KEYS.includes(event.key)) return;
      event.preventDefault();
      take();
      if (document.activeElement === tabStop()) tabStop()?.dispatchEvent(new KeyboardEvent(event.type, event));
    };
    window.addEventListener('focus', settleClaim, options);
    document.addEventListener('focusin', () => (isClaimed.current = false), options);
    document.addEventListener('keydown', onKeyDown, options);
    return () => listening.abort();
  }, []);

  return { take, claim };
}
