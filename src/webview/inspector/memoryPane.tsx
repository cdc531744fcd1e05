import type { ComponentChildren, VNode } from 'preact';
import { isOpen, type Counters } from '../../session/entry';
import type { Fact, TestRun } from '../../session/state';
import { describeTest } from '../../session/wording';
import { request } from '../host';
import { Icon } from '../parts/controls';
import { FileLink } from '../parts/files';
import { compactNumber } from '../parts/format';
import { TodoItem } from '../parts/todo';
import type { FileRef, Memory } from '../protocol';
import { ListSection, Section } from './section';

const COUNTER_LABELS: Partial<Record<keyof Counters, string>> = {
  toolCalls: 'Tool calls',
  commands: 'Commands',
  filesRead: 'Files read',
  tokensIn: 'Tokens in',
  tokensOut: 'Tokens out',
  tokensSaved: 'Tokens saved',
  cacheHits: 'Cache hits',
};

/** What the session's entries add up to. Lists of things that happened put the newest first. */
export function MemoryPane({ memory }: { memory: Memory }): VNode {
  const { goal, task, todos, findings, decisions, facts, progress, nextSteps, lastTest, errors, files, counters } =
    memory;
  const opener = (ref: FileRef) => (): void => request({ type: 'openFile', ref });
  const quoted = (kind: Fact['kind']): string[] => facts.filter((fact) => fact.kind === kind).map((fact) => fact.text);
  const decided = [...quoted('decision').map((summary) => ({ summary, rationale: undefined })), ...decisions];
  const fileItem = ({ path, modified, deleted, reads }: Memory['files'][number]): VNode => (
    <li key={path} class="item file-item" data-change={deleted ? 'deleted' : undefined}>
      <Icon name={deleted ? 'trash' : modified ? 'edit' : 'eye'} />
      <FileLink path={path} onOpen={deleted ? undefined : opener({ file: path })} />
      {reads > 1 && <span class="detail">{reads} reads</span>}
    </li>
  );
  const open = todos.filter(isOpen);
  return (
    <>
      {goal !== null && (
        <Section title="Goal" extra={task?.percent !== undefined && <span class="detail">{task.percent}% done</span>}>
          <p class="goal" title={goal}>
            {goal}
          </p>
          {task?.intent && <p class="detail">{task.intent}</p>}
        </Section>
      )}
      <ListSection
        title="Todos"
        items={[...open, ...todos.filter((todo) => !isOpen(todo))]}
        extra={<span class="detail">{`${todos.length - open.length} of ${todos.length} done`}</span>}
      >
        {TodoItem}
      </ListSection>
      {lastTest && <LastTest test={lastTest} />}
      <ListSection title="Next steps" items={nextSteps}>
        {(text) => <Item icon="arrow-right" text={text} />}
      </ListSection>
      <ListSection title="Your instructions" items={quoted('instruction')}>
        {(text) => <Item icon="account" text={text} />}
      </ListSection>
      <ListSection title="Decisions" items={decided.toReversed()}>
        {({ summary, rationale }) => (
          <Item icon="law" text={summary}>
            {rationale}
          </Item>
        )}
      </ListSection>
      <ListSection title="Findings" items={findings.map((finding, index) => ({ ...finding, index })).reverse()}>
        {({ summary, file, line, index }) => (
          <Item icon="lightbulb" text={summary}>
            {file && <FileLink path={file} line={line} onOpen={opener({ finding: index })} />}
          </Item>
        )}
      </ListSection>
      <ListSection title="Dead ends" items={quoted('dead_end').reverse()}>
        {(text) => <Item icon="circle-slash" text={text} />}
      </ListSection>
      <ListSection title="Errors" items={errors.toReversed()}>
        {({ message, detail }) => (
          <Item icon="error" text={message}>
            {detail}
          </Item>
        )}
      </ListSection>
      <ListSection title="Progress" items={progress.toReversed()}>
        {({ summary, detail }) => (
          <Item icon="graph-line" text={summary}>
            {detail}
          </Item>
        )}
      </ListSection>
      <ListSection title="Changed files" items={files.filter((file) => file.modified).reverse()}>
        {fileItem}
      </ListSection>
      <ListSection title="Files read" items={files.filter((file) => !file.modified).reverse()}>
        {fileItem}
      </ListSection>
      <Section title="Totals">
        <dl class="totals">
          {(Object.entries(COUNTER_LABELS) as [keyof Counters, string][]).map(([name, label]) => {
            const count = counters[name];
            return (
              count !== undefined && (
                <div key={name}>
                  <dt>{label}</dt>
                  <dd title={count.toLocaleString()}>{compactNumber(count)}</dd>
                </div>
              )
            );
          })}
        </dl>
      </Section>
    </>
  );
}

const Item = ({ icon, text, children }: { icon: string; text: string; children?: ComponentChildren }): VNode => (
  <li class="item">
    <Icon name={icon} />
    <div>
      {text}
      {children && <div class="detail">{children}</div>}
    </div>
  </li>
);

function LastTest({ test }: { test: TestRun }): VNode {
  const { command, result, message } = test;
  return (
    <Section title="Last test" extra={<span class="detail">{describeTest(test)}</span>}>
      <div class="item">
        <Icon name={result === 'pass' ? 'pass' : 'error'} />
        <span class="mono">{command}</span>
      </div>
      {message && (
        <pre class="output" tabIndex={0}>
          {message}
        </pre>
      )}
    </Section>
  );
}
