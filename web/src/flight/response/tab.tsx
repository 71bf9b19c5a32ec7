import { labels } from '../../shared/labels';
import { Panel } from '../../shared/widgets';

export const ResponseTab = () => <Panel title={labels.response.title}>{null}</Panel>;
