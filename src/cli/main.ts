async function main(args: string[]): Promise<void> {
  // An agent waits for every hook, so a hook loads nothing of the rest.
  if (args[0] === 'hook' && !args.includes('--help')) await (await import('./hook')).runHook(args.slice(1));
  else await (await import('./program')).runProgram(args);
}

void main(process.argv.slice(2));
