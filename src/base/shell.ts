/** Enough of the shell's grammar to tell a program that ran from one that was only mentioned. */

const HEREDOC = /<<-? ?["']?(\w{1,40})["']?([^\n]{0,500})\n[^]*?(?:\n\s{0,16}\1(?=\n|$)|$)/g;
const TOKEN = /(?:"(?:\\[^]|[^"\\])*"|'[^']*'|\\[^\n]|\d?>&\d?|&>|[^\s"'\\;&|()])+|&&|\|\||\|&?|[;&\n()]/g;
const SEPARATOR = /^(?:[;&|\n()]|&&|\|[|&])$/;
const SCANNED_CHARS = 8000;

export interface Step {
  /** The operator before it. */
  after: string;
  words: string[];
}

/** The simple commands of a command line, in order, with their quotes kept and here-documents left out. */
export function stepsOf(command: string): Step[] {
  const script = (command.includes('<<') ? command.replace(HEREDOC, '$2') : command).slice(0, SCANNED_CHARS);
  const steps: Step[] = [];
  let step: Step = { after: '', words: [] };
  for (const token of script.replaceAll('\\\n', ' ').match(TOKEN) ?? []) {
    if (!SEPARATOR.test(token)) {
      if (step.words.push(token) === 1) steps.push(step);
    } else if (step.words.length > 0 || step.after === ')') step = { after: token, words: [] };
  }
  // A final `&` is kept as an empty step, so that callers can tell that the last command ran in the background.
  return step.after === '&' && step.words.length === 0 ? [...steps, step] : steps;
}
