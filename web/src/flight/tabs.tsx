import type { ComponentType } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { labels } from '../shared/labels';
import { useSetting } from './address';
import { useCell } from './cell';
import { ChartsTab } from './charts/tab';
import { CompareTab } from './compare/tab';
import { ParametersTab } from './parameters/tab';
import { BytesPanel } from './records/bytes';
import { MessagesTab } from './records/tab';
import { ReplayTab } from './replay/tab';
import { TrackPanel } from './replay/track';
import { ResponseTab } from './response/tab';
import { RulesTab } from './rules';
import { hasWholeLog } from './source';
import { SpectrumTab } from './spectrum/tab';
import { StoryTab } from './story';
import { TimeBar } from './time_bar';
import { type FlightView, type TabId, useView } from './view';
import './tabs.css';

interface Tab {
  id: TabId;
  Content: ComponentType;
  /** The track and the evidence stand beside it. Otherwise the evidence floats above it. */
  hasSide?: boolean;
  /** All of it lies under the time bar. */
  isTimed?: boolean;
  applies?: (view: FlightView) => boolean;
}

const isFlight = ({ subject }: FlightView) => subject.kind === 'flight';
const allTabs: Tab[] = [
  { id: 'story', Content: StoryTab, hasSide: true },
  {
    id: 'charts',
    Content: ChartsTab,
    hasSide: true,
    isTimed: true,
    applies: ({ flight }) => hasWholeLog || Boolean(flight),
  },
  { id: 'replay', Content: ReplayTab },
  { id: 'spectrum', Content: SpectrumTab, applies: () => hasWholeLog },
  { id: 'response', Content: ResponseTab, applies: () => hasWholeLog },
  { id: 'compare', Content: CompareTab, applies: isFlight },
  { id: 'rules', Content: RulesTab, hasSide: true, isTimed: true, applies: isFlight },
  {
    id: 'messages',
    Content: MessagesTab,
    hasSide: true,
    isTimed: true,
    applies: () => hasWholeLog,
  },
  { id: 'parameters', Content: ParametersTab, hasSide: true },
];

export const tabsOf = (view: FlightView) =>
  allTabs.filter(({ applies }) => applies?.(view) ?? true);

function TabList({ tabs, open }: { tabs: Tab[]; open: Tab }) {
  const view = useView();
  const list = useRef<HTMLDivElement>(null);
  const buttonAt = (place: number) => list.current?.children[place] as HTMLElement | undefined;
  useLayoutEffect(() => {
    buttonAt(tabs.indexOf(open))?.scrollIntoView({ block: 'nearest', inline: 'center' });
    scrollTo(0, 0);
  }, [open]);
  const onKeyDown = ({ key }: KeyboardEvent) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
    if (!step) return;
    const place = (tabs.indexOf(open) + step + tabs.length) % tabs.length;
    view.openTab(tabs[place]!.id);
    buttonAt(place)?.focus();
  };
  return (
    <div class="tabs" role="tablist" ref={list} onKeyDown={onKeyDown}>
      {tabs.map(({ id }) => (
        <button
          key={id}
          id={`tab-${id}`}
          role="tab"
          aria-selected={id === open.id}
          tabIndex={id === open.id ? 0 : -1}
          onClick={() => view.openTab(id)}
        >
          {labels.flight.tabs[id]}
        </button>
      ))}
    </div>
  );
}

function FloatingEvidence() {
  const hasSelection = Boolean(useCell(useView().selection));
  return <div class="floating">{hasSelection && <BytesPanel />}</div>;
}

/** The row of tabs, and the one that is open. */
export function Tabs() {
  const tabs = tabsOf(useView());
  const [chosen] = useSetting('tab', 'story');
  const open = tabs.find(({ id }) => id === chosen) ?? tabs[0]!;
  const { Content, hasSide, isTimed } = open;
  return (
    <>
      <TabList tabs={tabs} open={open} />
      <div class={hasSide ? 'columns' : 'wide'} role="tabpanel" aria-labelledby={`tab-${open.id}`}>
        <div class={`column ${isTimed ? 'timed' : ''}`}>
          {isTimed && <TimeBar />}
          <Content />
        </div>
        {hasSide ? (
          <div class="column beside">
            <TrackPanel />
            <BytesPanel />
          </div>
        ) : (
          <FloatingEvidence />
        )}
      </div>
    </>
  );
}
