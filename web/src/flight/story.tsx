// The tab that a flight opens on: what happened, the charts that show it, and the reasons.
import { useMemo } from 'preact/hooks';
import { labels } from '../shared/labels';
import { Panel } from '../shared/widgets';
import { Chart } from './charts/chart';
import { tellingCharts } from './charts/telling';
import { EventsPanel, FilesPanel } from './lists';
import { TimeBar } from './time_bar';
import { Reasons, Verdict } from './verdict';
import { useView } from './view';

const text = labels.flight.story;
const chartsInStory = 2;

export function StoryTab() {
  const view = useView();
  const charts = useMemo(() => tellingCharts(view).slice(0, chartsInStory), [view]);
  const more = (
    <button class="link-like" onClick={() => view.openTab('charts')}>
      {text.moreCharts}
    </button>
  );
  return (
    <>
      <Verdict />
      {charts.length > 0 && (
        <div class="column timed">
          <TimeBar />
          <Panel title={view.flight?.causes.length ? text.shown : text.course} aside={more}>
            {charts.map(({ lines }, nth) => (
              <Chart key={nth} lines={lines} />
            ))}
          </Panel>
        </div>
      )}
      <Reasons />
      <EventsPanel />
      <FilesPanel />
    </>
  );
}
