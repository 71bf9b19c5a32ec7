import { labels } from '../../shared/labels';
import { Panel } from '../../shared/widgets';

export const SpectrumTab = () => <Panel title={labels.spectrum.title}>{null}</Panel>;
