import { useState } from 'preact/hooks';
import { decimal } from '../../shared/format';
import { labels } from '../../shared/labels';
import { Panel } from '../../shared/widgets';
import { showRequestError } from '../source';
import type { Notch, SpectrumReport } from './api';

const text = labels.spectrum.notches;

function Settings({ notch }: { notch: Notch }) {
  return (
    <table class="notch-settings">
      <caption>{notch.reason}</caption>
      <thead>
        <tr>
          <th>{text.parameter}</th>
          <th>{text.present}</th>
          <th>{text.proposed}</th>
        </tr>
      </thead>
      <tbody>
        {notch.settings.map(({ name, value, present }) => (
          <tr key={name} class={value === present ? '' : 'differs'}>
            <td class="mono">{name}</td>
            <td class="muted" title={present === null ? text.notLogged : undefined}>
              {present === null ? labels.unavailable : decimal(present)}
            </td>
            <td>{decimal(value)}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

export function NotchPanel({ report }: { report: SpectrumReport }) {
  const [copied, setCopied] = useState<string>();
  // These are the lines of a parameter file.
  const lines = report.notches
    .flatMap(({ settings }) => settings.map(({ name, value }) => `${name},${value}\n`))
    .join('');
  const copy = async () => {
    await navigator.clipboard.writeText(lines);
    setCopied(lines);
  };
  const button = lines && (
    <span class="buttons">
      <button class="button" onClick={() => void copy().catch(showRequestError)}>
        {copied === lines ? text.copied : text.copy}
      </button>
    </span>
  );
  return (
    <Panel title={text.title} aside={button}>
      {report.notches.map((notch) => (
        <Settings key={notch.reason} notch={notch} />
      ))}
      {report.no_notch_reason && (
        <p>
          {lines ? text.noFurther : text.none} {report.no_notch_reason}
        </p>
      )}
      {lines && <p class="muted small">{text.caution}</p>}
    </Panel>
  );
}
