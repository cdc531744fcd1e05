import type { ComponentChildren, VNode } from 'preact';
import { Icon } from './controls';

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
