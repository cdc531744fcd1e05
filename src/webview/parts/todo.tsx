import type { VNode } from 'preact';
import type { Todo } from '../../session/entry';
import { Icon } from './controls';

const MARKS: Record<Todo['status'], { name: string; label: string }> = {
  pending: { name: 'circle-large-outline', label: 'To do' },
  in_progress: { name: 'arrow-circle-right', label: 'In progress' },
  completed: { name: 'pass', label: 'Done' },
};

export const TodoItem = ({ text, status }: Todo): VNode => (
  <li class="item" data-todo={status}>
    <Icon {...MARKS[status]} />
    <span>{text}</span>
  </li>
);
