import './banner.css';
import type { ComponentChildren, VNode } from 'preact';
import { Icon } from './controls';

interface BannerProps {
  tone: 'info' | 'warning' | 'error';
  action?: ComponentChildren;
  children: ComponentChildren;
}

/** A message across a page, with its way out beside it. */
export const Banner = ({ tone, action, children }: BannerProps): VNode => (
  <div class="banner" data-tone={tone}>
    <Icon name={tone} />
    <div class="banner-text">{children}</div>
    {action}
  </div>
);
