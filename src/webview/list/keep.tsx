import './keep.css';
import type { RefObject, VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { Row } from '../../render/timeline/rows';
import { request } from '../host';

/** The button stands this far under a selection, and keeps this much room to its right and below. */
const GAP_PX = 4;
const ROOM_PX = { right: 110, below: 30 };

interface Selected {
  row: string;
  left: number;
  top: number;
}

/** Asks the editor to save what is selected in a row, or else the row's whole text. */
export function keep(row: string): void {
  const selection = getSelection();
  const text = rowOfSelection(selection) === row ? selection?.toString().trim() : undefined;
  request({ type: 'keep', row, selection: text });
  if (text !== undefined) selection?.removeAllRanges();
}

/** A step's whole text is a tool's output, so only a selection of it is worth keeping. */
export function hasWordsToKeep({ id, kind, said }: Row): boolean {
  if (rowOfSelection(getSelection()) === id) return true;
  return kind === 'prompt' || kind === 'reply' || said !== undefined;
}

export const KeepButton = ({ row }: { row: string }): VNode => (
  <button
    class="keep"
    tabIndex={-1}
    title="Keep as an instruction, a decision or a dead end (K)"
    // Pressing a button would otherwise clear the selection.
    onMouseDown={(event) => event.preventDefault()}
    onClick={() => keep(row)}
  >
    Keep as…
  </button>
);

/** Shows the Keep button under the text that is selected in the list. */
export function KeepSelection({ scroller }: { scroller: RefObject<HTMLElement | null> }): VNode | null {
  const [selected, setSelected] = useState<Selected>();
  useEffect(() => {
    const list = scroller.current;
    if (!list) return;
    const follow = (): void => setSelected(selectedIn(list));
    const resizes = new ResizeObserver(follow);
    resizes.observe(list);
    document.addEventListener('selectionchange', follow);
    list.addEventListener('scroll', follow);
    return () => {
      document.removeEventListener('selectionchange', follow);
      list.removeEventListener('scroll', follow);
      resizes.disconnect();
    };
  }, [scroller]);
  if (!selected) return null;
  return (
    <div class="keep-selection" style={{ left: `${selected.left}px`, top: `${selected.top}px` }}>
      <KeepButton row={selected.row} />
    </div>
  );
}

/** Returns undefined if no text in a row is selected, or if the selection has been scrolled out of sight. */
function selectedIn(list: HTMLElement): Selected | undefined {
  const selection = getSelection();
  const row = rowOfSelection(selection);
  if (!selection || row === undefined) return undefined;
  const { left, top, bottom } = withinFirstRow(selection.getRangeAt(0)).getBoundingClientRect();
  const view = list.getBoundingClientRect();
  if (bottom < view.top || top > view.bottom) return undefined;
  return {
    row,
    left: Math.min(left, view.right - ROOM_PX.right),
    top: Math.min(bottom + GAP_PX, view.bottom - ROOM_PX.below),
  };
}

/** A triple click also takes in the icon of the next row, which would pull the button away from the words. */
function withinFirstRow(range: Range): Range {
  const row = rowAround(range.startContainer);
  if (!row || row.contains(range.endContainer)) return range;
  const inside = range.cloneRange();
  inside.setEnd(row, row.childNodes.length);
  return inside;
}

/** The row in which a selection of some text begins. */
function rowOfSelection(selection: Selection | null): string | undefined {
  if (!selection || selection.toString().trim() === '') return undefined;
  return rowAround(selection.getRangeAt(0).startContainer)?.dataset.id;
}

function rowAround(node: Node): HTMLElement | undefined {
  const element = node instanceof Element ? node : node.parentElement;
  return element?.closest<HTMLElement>('.row') ?? undefined;
}
