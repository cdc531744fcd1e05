/** Returns a function that asks for a run of `work`. Runs never overlap, and all requests during one cause one more. */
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
