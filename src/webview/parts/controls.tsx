import type { ComponentChildren, VNode } from 'preact';
import type { Todo } from '../../model/entry';

export const Icon = ({ name, label }: { name: string; label?: string }): VNode =>
  label === undefined ? (
    <span class={`codicon codicon-${name}`} aria-hidden="true" />
  ) : (
    <span class={`codicon codicon-${name}`} role="img" aria-label={label} title={label} />
  );

interface IconButtonProps {
  icon: string;
  label: string;
  disabled?: boolean;
  onClick: () => void;
}

export const IconButton = ({ icon, label, disabled, onClick }: IconButtonProps): VNode => (
  <button class="icon-button" title={label} aria-label={label} disabled={disabled} onClick={onClick}>
    <Icon name={icon} />
  </button>
);

interface ButtonProps {
  icon?: string;
  primary?: boolean;
  title?: string;
  onClick: () => void;
  children: ComponentChildren;
}

export const Button = ({ icon, primary, title, onClick, children }: ButtonProps): VNode => (
  <button class={primary ? 'button primary' : 'button'} title={title} onClick={onClick}>
    {icon && <Icon name={icon} />}
    {children}
  </button>
);

/** Moves the focus among a group's buttons by arrow key, so that the group is one stop for Tab. */
export function moveFocus(event: KeyboardEvent, back = 'ArrowLeft', forth = 'ArrowRight'): HTMLElement | undefined {
  const buttons = [...(event.currentTarget as HTMLElement).querySelectorAll('button')];
  const at = buttons.indexOf(event.target as HTMLButtonElement);
  const steps: Record<string, number> = { [back]: at - 1, [forth]: (at + 1) % buttons.length, Home: 0, End: -1 };
  const to = steps[event.key];
  if (to === undefined) return undefined;
  event.preventDefault();
  buttons.at(to)?.focus();
  return buttons.at(to);
}

export const Empty = ({
  icon,
  title,
  children,
}: {
  icon: string;
  title: string;
  children?: ComponentChildren;
}): VNode => (
  <div class="empty">
    <Icon name={icon} />
    <p class="empty-title">{title}</p>
    {children}
  </div>
);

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
