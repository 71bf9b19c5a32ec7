import { labels } from '../../shared/labels';
import { Panel } from '../../shared/widgets';

export const CompareTab = () => <Panel title={labels.compare.title}>{null}</Panel>;
