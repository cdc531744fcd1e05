import { mergeFacts } from '../facts';
import type { State } from '../state';

/** One state for a whole chain, so that a third agent still knows what the first was told. `earlier` is oldest first. */
export const carryOver = (earlier: readonly State[], state: State): State => [...earlier, state].reduce(continueWith);

function continueWith(older: State, newer: State): State {
  const changedSince = new Set(newer.files.filter((file) => file.modified).map((file) => file.path));
  const hasOwnPlan = newer.todos.length > 0;
  return {
    ...newer,
    task: newer.task ?? older.task,
    firstPrompt: older.firstPrompt ?? newer.firstPrompt,
    lastPrompt: newer.lastPrompt ?? older.lastPrompt,
    facts: mergeFacts(older.facts, newer.facts),
    remarks: [...older.remarks, ...newer.remarks],
    agentRemarks: [...older.agentRemarks, ...newer.agentRemarks],
    decisions: [...older.decisions, ...newer.decisions],
    findings: [...older.findings, ...newer.findings],
    todos: hasOwnPlan ? newer.todos : older.todos,
    nextSteps: hasOwnPlan || newer.nextSteps.length > 0 ? newer.nextSteps : older.nextSteps,
    lastTest: newer.lastTest ?? older.lastTest,
    unresolvedTest: (newer.lastTest ? newer : older).unresolvedTest,
    files: [...older.files.filter((file) => file.modified && !changedSince.has(file.path)), ...newer.files],
  };
}
