import type { ComponentChildren } from 'preact';
import { useEffect, useLayoutEffect, useState } from 'preact/hooks';
import { labels } from '../shared/labels';
import { type Shortcut, TopBar } from '../shared/top_bar';
import { Banner } from '../shared/widgets';
import { setting } from './address';
import type { Report, Stream } from './api';
import { useCell } from './cell';
import { changeCharts } from './charts/editor';
import { wantsSearch } from './charts/search';
import { logHasChanged } from './connection';
import { ChangedLog, Problems } from './records/problems';
import { ask, hasWholeLog, loadSummary, problems, useLoaded } from './source';
import { baseName, mostTelling, type Subject, subjectName, subjectsOf } from './subjects';
import { Tabs, tabsOf } from './tabs';
import { timedView } from './time_bar';
import { FlightView, ViewContext } from './view';
import { keepInAddress } from './view_address';
import './flight.css';
import './lanes.css';

const text = labels.flight;

function SubjectChoice(props: { report: Report; subjects: Subject[]; shown: Subject }) {
  const groups = (['flight', 'ground', 'boot'] as const)
    .map((kind) => ({ kind, members: props.subjects.filter((each) => each.kind === kind) }))
    .filter(({ members }) => members.length > 0);
  return (
    <select
      class="button"
      aria-label={text.subjects.title}
      value={props.shown.key}
      onChange={({ currentTarget }) => setting('flight').set(currentTarget.value)}
    >
      {groups.map(({ kind, members }) => (
        <optgroup key={kind} label={text.subjects.groups[kind]}>
          {members.map((subject) => (
            <option key={subject.key} value={subject.key}>
              {subjectName(props.report, subject)}
            </option>
          ))}
        </optgroup>
      ))}
    </select>
  );
}

function shortcutsOf(view?: FlightView): Shortcut[] {
  const { keys } = text;
  const tabs = view ? tabsOf(view) : [];
  const findLine = () => {
    view?.openTab('charts');
    wantsSearch.set(true);
  };
  return [
    {
      keys: tabs.map((_, place) => String(place + 1)),
      label: keys.tab,
      run: (key) => view?.openTab(tabs[Number(key) - 1]!.id),
    },
    { keys: ['/'], label: keys.plot, run: findLine },
    {
      keys: ['+', '=', '-'],
      label: keys.zoom,
      run: (key) => timedView.value?.zoom(key === '-' ? 2 : 0.5),
    },
    {
      keys: ['[', ']'],
      label: keys.pan,
      run: (key) => timedView.value?.pan(key === '[' ? -0.25 : 0.25),
    },
    { keys: ['0'], label: keys.flight, run: () => timedView.value?.showFlight() },
    { keys: ['←', '→'], label: keys.step },
    { keys: ['Space'], label: keys.play },
    {
      keys: ['c'],
      label: keys.clear,
      run: () => setting('tab').value === 'charts' && changeCharts([]),
    },
  ];
}

/** The tabs are drawn only once the address has been restored, so that no other view flashes up. */
function Workbench({ view }: { view: FlightView }) {
  const [isRestored, setRestored] = useState(false);
  useLayoutEffect(() => {
    setRestored(true);
    return keepInAddress(view);
  }, []);
  return <ViewContext.Provider value={view}>{isRestored && <Tabs />}</ViewContext.Provider>;
}

/** The whole page. `actions` stand in its top bar. */
export function FlightPage({ actions }: { actions?: ComponentChildren }) {
  const opening = useLoaded(loadSummary, []);
  const [hasProblem, isOutdated] = [useCell(problems).length > 0, useCell(logHasChanged)];
  const report = opening?.report;
  const subjects = report ? subjectsOf(report) : [];
  const wanted = useCell(setting('flight'));
  const named = subjects.find(({ key }) => key === wanted);
  const subject = named ?? (report && mostTelling(report, subjects));
  const [isOfOtherLog, setOfOtherLog] = useState(false);
  useEffect(() => {
    if (!subject || named) return;
    setOfOtherLog(wanted !== null);
    setting('flight').set(subject.key);
  }, [subject, named]);
  const view = useLoaded(async () => {
    if (!opening || !subject) return undefined;
    const { session } = subject;
    const streams = hasWholeLog ? await ask<Stream[]>('streams', { session }) : [];
    return new FlightView(opening, subject, streams);
  }, [opening, subject]);

  const fileName = report?.files.map(baseName).join(' + ');
  useEffect(() => {
    if (fileName) document.title = `${fileName} · ${labels.product}`;
  }, [fileName]);

  const status = (
    <>
      <b class="clipped">{fileName}</b>
      {report && subject && subjects.length > 1 && (
        <SubjectChoice report={report} subjects={subjects} shown={subject} />
      )}
    </>
  );
  return (
    <>
      <TopBar status={status} actions={actions} shortcuts={shortcutsOf(view)} />
      <main class="workbench">
        {isOutdated && <ChangedLog />}
        {view && !isOutdated && <Workbench key={view.subject.key} view={view} />}
        {!opening && !hasProblem && <p class="muted">{text.loading}</p>}
        {opening && subjects.length === 0 && <Banner tone="accent">{text.verdict.noFlight}</Banner>}
      </main>
      <div class="notices">
        <Problems />
        {isOfOtherLog && (
          <Banner tone="warn">
            {text.otherLog}{' '}
            <button class="link-like" onClick={() => setOfOtherLog(false)}>
              {labels.close}
            </button>
          </Banner>
        )}
      </div>
    </>
  );
}
