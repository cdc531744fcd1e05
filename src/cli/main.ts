async function main(args: string[]): Promise<void> {
  // An agent waits for every hook, so a hook loads nothing of the rest.
  if (args[0] === 'hook' && !args.includes('--help')) await (await import('./hook')).runHook(args.slice(1));
  else await (await import('./program')).runProgram(args);
}

// SIGXFSZ would kill the process silently. With a listener, a write past the file size limit fails with an error.
if (process.platform !== 'win32') process.on('SIGXFSZ', () => undefined);

void main(process.argv.slice(2));
