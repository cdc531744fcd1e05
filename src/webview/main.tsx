import '@vscode/codicons/dist/codicon.css';
import './page.css';
import { render, type VNode } from 'preact';
import { useLayoutEffect, useState } from 'preact/hooks';
import { announceReady, switchTo, useMessages } from './host';
import type { Subject } from './protocol';
import { SessionPage } from './sessionPage';

function App(): VNode | null {
  const [subject, setSubject] = useState<Subject>();
  useMessages((message) => {
    if (message.type !== 'show') return;
    switchTo(message.subject);
    setSubject(message.subject);
  });
  useLayoutEffect(announceReady, []);
  return subject ? <SessionPage key={JSON.stringify(subject)} /> : null;
}

render(<App />, document.body);
