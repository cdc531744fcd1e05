/** Every command of the manifest, by the feature that handles it. A test checks that the two lists agree. */
export const COMMAND_IDS = {
  look: [
    'baton.showTimeline',
    'baton.showActions',
    'baton.openCheckpoint',
    'baton.openFile',
    'baton.copyCompact',
    'baton.copySnapshot',
    'baton.exportSession',
    'baton.whyMissing',
    'baton.filterSessions',
    'baton.clearFilter',
    'baton.showMore',
    'baton.refresh',
    'baton.showLog',
  ],
  overview: ['baton.showOverview'],
  search: ['baton.searchSessions', 'baton.sessionsForFile'],
  titleBar: ['baton.resumeFromView', 'baton.createCheckpointFromView'],
  resume: ['baton.resume', 'baton.continueIn', 'baton.resumeUnfinished', 'baton.sendBriefing'],
  checkpoints: ['baton.enable', 'baton.createCheckpoint', 'baton.regenerateCheckpoint', 'baton.chooseSummaryModel'],
  notes: ['baton.addNote', 'baton.keepAs', 'baton.renameSession', 'baton.pinSession', 'baton.unpinSession'],
  files: [
    'baton.openChanges',
    'baton.compareCheckpoint',
    'baton.restoreCheckpoint',
    'baton.revertCheckpoint',
    'baton.undoRestore',
  ],
  documents: ['baton.openDocumentChanges'],
  sharing: ['baton.shareSession', 'baton.getSharedSessions'],
  repair: ['baton.repairStore'],
  agents: ['baton.connectAgent', 'baton.disconnectAgent'],
  tidy: ['baton.clearCheckpoints', 'baton.clearCurrentSession', 'baton.undoClear', 'baton.cleanup', 'baton.emptyTrash'],
} as const;

type Feature = keyof typeof COMMAND_IDS;

export type CommandId<Of extends Feature = Feature> = (typeof COMMAND_IDS)[Of][number];

/** A handler for each command of a feature, or of all. The compiler refuses a table that lacks one. */
export type Commands<Of extends Feature = Feature> = Record<CommandId<Of>, (argument: unknown) => unknown>;
