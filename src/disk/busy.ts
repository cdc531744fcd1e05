import { errorCode } from './fileError';

const BUSY = ['EPERM', 'EACCES', 'EBUSY'];
const PAUSES_MS = [10, 30, 100, 300];

/** Windows refuses to move, replace or delete a file for the moment that a reader, such as a virus scanner, has it open. */
export function retryWhileBusy(work: () => void, platform = process.platform): void {
  for (const pause of platform === 'win32' ? PAUSES_MS : []) {
    try {
      work();
      return;
    } catch (error) {
      if (!BUSY.includes(errorCode(error) ?? '')) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, pause);
    }
  }
  work();
}
