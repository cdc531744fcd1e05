/* global process */
// Preloaded into a measured process: writes its processor time and peak memory to descriptor 3 as it exits.
const fs = process.getBuiltinModule('node:fs');

process.on('exit', () => {
  const { maxRSS, userCPUTime, systemCPUTime } = process.resourceUsage();
  // On Linux, maxRSS starts from the size of the parent at the fork.
  const peakKb =
    process.platform === 'linux' ? Number(/VmHWM:\s*(\d+)/.exec(fs.readFileSync('/proc/self/status'))[1]) : maxRSS;
  fs.writeSync(3, JSON.stringify({ cpuMs: (userCPUTime + systemCPUTime) / 1000, mb: peakKb / 1024 }));
});
