import { TrackPanel } from './track';

export const ReplayTab = () => <TrackPanel />;
