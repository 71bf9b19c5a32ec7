import { labels } from '../../shared/labels';
import { useCell } from '../cell';
import { seconds } from '../time';
import { useView } from '../view';
import type { FlownParameter } from './values';
import './parameters.css';

const text = labels.parameters;

interface ValueProps extends Pick<FlownParameter, 'name' | 'value' | 'record'> {
  /** It is the time on the page's own axis, if the record has one there. */
  time_s?: number;
}

/** A parameter's value, which leads to the bytes of its record. */
export function ValueButton({ name, value, record, time_s }: ValueProps) {
  const view = useView();
  const selection = useCell(view.selection);
  if (!record) return <>{value}</>;
  const { file, offset, length } = record;
  const claim = text.claim(name, String(value));
  return (
    <button
      class="parameter-value"
      title={text.showBytes}
      aria-pressed={selection?.file === file && selection.offset === offset}
      onClick={() =>
        view.select({ file, offset, length, time_s, claim, fields: ['Value', 'param_value'] })
      }
    >
      {value}
    </button>
  );
}

export const firstReportedText = ({ firstReported_s }: FlownParameter) =>
  firstReported_s === undefined ? undefined : text.firstReported(seconds(firstReported_s));
