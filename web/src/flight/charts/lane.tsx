import type { ComponentChildren } from 'preact';

interface ChartLaneProps {
  legend: ComponentChildren;
  children: ComponentChildren;
}

/** A plot on the shared time axis, with its legend in the gutter. */
export function ChartLane({ legend, children }: ChartLaneProps) {
  return (
    <div class="chart-lane">
      <ul class="legend">{legend}</ul>
      <div class="plot-frame">{children}</div>
    </div>
  );
}
