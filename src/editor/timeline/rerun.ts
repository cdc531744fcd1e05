/** Runs never overlap: whatever is asked for during one collapses into one more. */
export function rerunner(work: () => Promise<void>, failed: (error: unknown) => void): () => void {
  const state = { running: false, wanted: false };
  const drain = async (): Promise<void> => {
    state.running = true;
    while (state.wanted) {
      state.wanted = false;
      await work().catch(failed);
    }
    state.running = false;
  };
  return () => {
    state.wanted = true;
    if (!state.running) void drain();
  };
}
