interface ChoiceProps {
  title: string;
  /** Each option's value and label. */
  options: (readonly [string, string])[];
  value: string;
  onChange: (value: string) => void;
}

/** A few options side by side, of which one is chosen. */
export function Choice({ title, options, value, onChange }: ChoiceProps) {
  return (
    <div class="spectrum-choice" role="group" aria-label={title}>
      <span class="muted small">{title}</span>
      {options.map(([key, label]) => (
        <button key={key} class="chip" aria-pressed={key === value} onClick={() => onChange(key)}>
          {label}
        </button>
      ))}
    </div>
  );
}
