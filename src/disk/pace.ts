import { setImmediate } from 'node:timers/promises';

const SLICE_MS = 10;

/**
 * Reads here are synchronous, which is several times faster for many small ones. A long loop awaits the function that
 * this returns, which lets the editor run between slices and throws once the work is cancelled.
 */
export function pacer(signal?: AbortSignal): () => Promise<void> {
  let sliceStart = Date.now();
  return async () => {
    if (Date.now() - sliceStart >= SLICE_MS) {
      await setImmediate();
      sliceStart = Date.now();
    }
    signal?.throwIfAborted();
  };
}
