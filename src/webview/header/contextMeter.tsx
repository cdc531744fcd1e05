import type { VNode } from 'preact';
import type { ContextUse } from '../../model/session';
import { isContextFull } from '../../model/state';
import { describeContext } from '../../render/wording';
import { Icon } from '../parts/controls';
import { compactNumber } from '../../render/usageText';

export function ContextMeter({ context, onClick }: { context: ContextUse; onClick: () => void }): VNode {
  const { used, percent } = context;
  const full = isContextFull(context);
  return (
    <button
      class="context-meter"
      data-full={full}
      title={`${describeContext(context)}. Show what fills it.`}
      onClick={onClick}
    >
      {full && <Icon name="warning" label="Nearly full" />}
      Context
      {percent === null ? (
        <span>{used === null ? 'use unknown' : `${compactNumber(used)} tokens, size unknown`}</span>
      ) : (
        <>
          <span class="meter">
            <span style={{ width: `${Math.min(percent, 100)}%` }} />
          </span>
          <span class="amount">{Math.floor(percent)}%</span>
        </>
      )}
    </button>
  );
}
