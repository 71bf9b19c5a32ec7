import { labels } from '../../shared/labels';
import { Panel } from '../../shared/widgets';
import { useSetting } from '../address';
import { familyLines } from '../charts/catalogue';
import { Chart } from '../charts/chart';
import { TimeBar } from '../time_bar';
import { useView } from '../view';
import { useMotion } from './motion';
import { Player } from './player';
import { ScenePanel } from './scene_panel';
import { TrackPanel } from './track';
import './replay.css';

const text = labels.replay;
const angles = ['roll', 'pitch', 'yaw'] as const;

/** One angle at a time, so that the chart and the picture fit on a screen together. */
function AngleChart() {
  const view = useView();
  const [setting, setAngle] = useSetting('angle', angles[0]);
  const { expressions } = useMotion();
  const linesOf = (angle: (typeof angles)[number]) => {
    const expression = expressions[angle];
    return expression ? [{ expression, name: angle }] : familyLines(view, angle);
  };
  const logged = angles.filter((angle) => linesOf(angle).length > 0);
  const shown = logged.find((angle) => angle === setting) ?? logged[0];
  if (!shown) return null;
  const buttons = (
    <span class="buttons">
      {logged.map((angle) => (
        <button
          key={angle}
          class="button"
          aria-pressed={angle === shown}
          onClick={() => setAngle(angle)}
        >
          {text.readouts[angle]}
        </button>
      ))}
    </span>
  );
  return (
    <Panel title={text.chart} aside={buttons}>
      <Chart key={shown} lines={linesOf(shown)} />
    </Panel>
  );
}

export function ReplayTab() {
  const { span, places } = useMotion();
  const [restTime] = span;
  return (
    <div class={`replay ${places.isEmpty ? 'without-map' : ''}`}>
      <Player restTime={restTime} />
      <ScenePanel restTime={restTime} />
      {!places.isEmpty && <TrackPanel restTime={restTime} />}
      <div class="column timed">
        <TimeBar />
        <AngleChart />
      </div>
    </div>
  );
}
