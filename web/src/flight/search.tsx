// Narrowing a long list by typed words.
import { fixed } from '../shared/format';
import { labels } from '../shared/labels';

/** Whether `text` holds every word of `filter`, in any case. */
export function matcher(filter: string): (text: string) => boolean {
  const words = filter.toLowerCase().split(/\s+/);
  return (text) => words.every((word) => text.toLowerCase().includes(word));
}

interface SearchBoxProps {
  label: string;
  value?: string;
  onChange: (filter: string) => void;
}

export function SearchBox({ label, value, onChange }: SearchBoxProps) {
  return (
    <input
      type="search"
      placeholder={label}
      aria-label={label}
      value={value}
      onInput={({ currentTarget }) => onChange(currentTarget.value)}
    />
  );
}

/** Says that nothing was found, or how many more there are than the `limit` that is listed. */
export function Remainder({ count, limit }: { count: number; limit: number }) {
  const text = labels.flight;
  if (count === 0) return <p class="muted">{text.noMatch}</p>;
  return count > limit ? <p class="muted">{text.more(fixed(count - limit))}</p> : null;
}
