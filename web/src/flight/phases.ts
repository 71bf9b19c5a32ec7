import type { Flight } from './api';

export const isInAir = ({ kind }: Flight['phases'][number]) =>
  !['ground', 'down', 'under_way'].includes(kind);

/** When it left the ground. A log that begins in the air does not show that. */
export function takeoffTime({ phases, start_seen }: Flight): number | undefined {
  const first = phases.find(isInAir);
  const isSeen = first && (first !== phases[0] || (start_seen && first.kind === 'takeoff'));
  return isSeen ? first.begin_s : undefined;
}
