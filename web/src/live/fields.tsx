import { labels } from '../shared/labels';
import { Badge } from '../shared/widgets';
import { type FieldDisplay, type Message, messageKey, messageName } from './api';
import { Plottable, type Signal } from './plots';

const text = labels.live.messages;

function fieldSignal(message: Message, field: string, index?: number): Signal {
  const key = messageKey(message);
  const element = index === undefined ? '' : `[${index}]`;
  return {
    name: `${message.source} ${messageName(message)}.${field}${element}`,
    unit: message.display[field]?.units,
    read({ rows }) {
      const value = rows?.get(key)?.fields[field];
      return Array.isArray(value) ? value[index ?? 0] : value;
    },
  };
}

function FieldValue(props: { message: Message; field: string; display: FieldDisplay }) {
  const { message, field, display } = props;
  const value = message.fields[field];
  if (typeof value === 'number') {
    const flagsApart = display.text.replaceAll('|', ' | ');
    return <Plottable signal={fieldSignal(message, field)}>{flagsApart}</Plottable>;
  }
  if (!Array.isArray(value)) {
    return (
      <>
        {display.text} {display.cut && <Badge tone="warn">{text.cut}</Badge>}
      </>
    );
  }
  return (
    <span class="elements">
      {value.map((element, index) => (
        <Plottable key={index} signal={fieldSignal(message, field, index)}>
          {element}
        </Plottable>
      ))}
      <span class="muted">{display.units}</span>
    </span>
  );
}

// A field's width follows from its kind and not its present length, so that fields do not jump
// about.
function isWide(message: Message, field: string): boolean {
  const value = message.fields[field];
  if (typeof value === 'string') return !['nan', 'inf', '-inf'].includes(value);
  return Array.isArray(value) || message.display[field]?.enum !== undefined;
}

export function Fields({ message }: { message: Message }) {
  const fields = Object.entries(message.display);
  if (fields.length === 0) return <p class="muted">{text.undefined}</p>;
  return (
    <dl class="fields">
      {fields.map(([field, display]) => (
        <div key={field} class={isWide(message, field) ? 'wide' : ''}>
          <dt class="muted" title={display.enum}>
            {field}
          </dt>
          <dd class={display.invalid ? 'muted' : ''}>
            <FieldValue message={message} field={field} display={display} />
          </dd>
        </div>
      ))}
    </dl>
  );
}

/** Sums up a message by its text, or else by its first fields other than times. */
export function preview({ display }: Message): string {
  if (display.text) return display.text.text;
  const all = Object.entries(display);
  const telling = all.filter(([field]) => !field.startsWith('time_'));
  return (telling.length > 0 ? telling : all)
    .slice(0, 5)
    .map(([field, shown]) => `${field} ${shown.text}`)
    .join(' · ');
}
