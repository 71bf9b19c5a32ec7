import { labels } from '../shared/labels';
import { Badge } from '../shared/widgets';
import { type FieldDisplay, type Message, messageKey, messageName } from './api';
import { Plottable, type Signal } from './plots';
import { everydayUnit, inUnit, joinUnit, rawUnit } from './units';

const text = labels.live.messages;
// A float below this is no measurement, but an integer's bytes or a filter's remainder.
const leastPlainValue = 1e-9;

interface FieldProps {
  message: Message;
  field: string;
  display: FieldDisplay;
  isRaw: boolean;
}

const unitOf = ({ field, display, isRaw }: FieldProps) =>
  isRaw ? rawUnit(display.units) : everydayUnit(field, display.units);

function fieldSignal(props: FieldProps, index?: number): Signal {
  const { message, field, isRaw } = props;
  const key = messageKey(message);
  const { unit, factor, decimals } = unitOf(props);
  const element = index === undefined ? '' : `[${index}]`;
  const form = isRaw && unit !== unitOf({ ...props, isRaw: false }).unit ? ` ${text.rawMark}` : '';
  return {
    name: `${message.source} ${messageName(message)}.${field}${element}${form}`,
    unit,
    decimals,
    row: key,
    read({ rows }) {
      const value = rows?.get(key)?.fields[field];
      const number = Array.isArray(value) ? value[index ?? 0] : value;
      return typeof number === 'number' ? number * factor : null;
    },
  };
}

function numberText(value: number, props: FieldProps): string {
  const unit = unitOf(props);
  const isTiny = unit.decimals === undefined && value !== 0 && Math.abs(value) < leastPlainValue;
  return props.isRaw || isTiny ? String(value) : inUnit(value, unit);
}

/** A field's value as one text. */
function fieldText(props: FieldProps): string {
  const { message, field, display, isRaw } = props;
  const value = message.fields[field];
  if (isRaw || display.enum !== undefined) return display.text;
  if (display.invalid) return text.noReading;
  const { unit } = unitOf(props);
  if (typeof value === 'number') return joinUnit(numberText(value, props), unit);
  if (!Array.isArray(value)) return display.text;
  const shown = elementsOf(value, props).map(({ label }) => label);
  return shown.length > 0 ? joinUnit(shown.join(' '), unit) : text.noReading;
}

// Elements that say "no reading" are left out at an array's end, and are a dash before that.
function elementsOf(values: (number | string)[], props: FieldProps) {
  const unset = props.isRaw ? [] : (props.display.invalid_elements ?? []);
  let count = values.length;
  while (unset.includes(count - 1)) --count;
  return values.slice(0, count).map((value, index) => {
    const label = typeof value === 'number' ? numberText(value, props) : value;
    return { raw: String(value), label: unset.includes(index) ? labels.unavailable : label };
  });
}

function FieldValue(props: FieldProps) {
  const { message, field, display } = props;
  const value = message.fields[field];
  if (typeof value === 'number') {
    const raw = display.enum === undefined ? display.text : String(value);
    const shown = fieldText(props).replaceAll('|', ' | ');
    return (
      <Plottable signal={fieldSignal(props)} note={text.rawValue(raw)}>
        {props.isRaw && display.enum !== undefined && shown !== raw ? `${raw} = ${shown}` : shown}
      </Plottable>
    );
  }
  const elements = Array.isArray(value) ? elementsOf(value, props) : [];
  if (elements.length === 0) {
    return (
      <>
        {fieldText(props)} {display.cut && <Badge tone="warn">{text.cut}</Badge>}
      </>
    );
  }
  return (
    <span class="elements">
      {elements.map(({ raw, label }, index) => (
        <Plottable
          key={index}
          signal={fieldSignal(props, index)}
          note={text.rawValue(joinUnit(raw, display.units))}
        >
          {label}
        </Plottable>
      ))}
      <span class="muted">{unitOf(props).unit}</span>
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

export function Fields({ message, isRaw }: { message: Message; isRaw: boolean }) {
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
            <FieldValue message={message} field={field} display={display} isRaw={isRaw} />
          </dd>
        </div>
      ))}
    </dl>
  );
}

/** Sums up a message by its text, or else by its first fields other than times. */
export function preview(message: Message, isRaw: boolean): string {
  if (message.display.text) return message.display.text.text;
  const all = Object.entries(message.display);
  const telling = all.filter(([field]) => !field.startsWith('time_'));
  return (telling.length > 0 ? telling : all)
    .slice(0, 5)
    .map(([field, display]) => `${field} ${fieldText({ message, field, display, isRaw })}`)
    .join(' · ');
}
