import type { Workspace } from '../../catalog/workspace';
import { recordText } from '../../store/sharedRecord';
import { onSession } from '../lookup';
import { previewSharedFiles } from '../sharing/bringFiles';
import { waitingFiles } from '../sharing/chainFiles';
import { pullShares, pushShare, withdrawShare } from '../sharing/exchange';
import { exportShare, prepareShare, type Outgoing } from '../sharing/outgoing';
import { importShare } from '../sharing/receive';
import { chooseRemote, remotesOf } from '../sharing/remote';

export const sharingActions = {
  remotes: remotesOf,
  chooseRemote,
  prepareShare: onSession(prepareShare),
  /** The very bytes that would leave. */
  shareText: (_workspace: Workspace, { record }: Outgoing): string => recordText(record),
  exportShare,
  pushShare,
  withdrawShare: onSession(withdrawShare),
  importShare,
  pullShares,
  waitingFiles: onSession(waitingFiles),
  previewSharedFiles: onSession(previewSharedFiles),
};
