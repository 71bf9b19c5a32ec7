import { useState } from 'preact/hooks';
import { labels } from '../../shared/labels';
import { type Column, Table } from '../../shared/table';
import { Panel } from '../../shared/widgets';
import type { Stored } from '../api';
import { matcher, Remainder, SearchBox } from '../search';
import { printable } from '../source';
import { useView } from '../view';

const text = labels.parameters;
const maxParameters = 2000;

const parameterColumns: Column<[string, Stored]>[] = [
  { title: text.name, cell: ([name]) => printable(name) },
  { title: text.value, width: 110, isNumeric: true, cell: ([, value]) => value },
];

export function ParametersTab() {
  const [filter, setFilter] = useState('');
  const matches = matcher(filter);
  const found = Object.entries(useView().session.parameters).filter(([name]) => matches(name));
  const { title } = text;
  return (
    <Panel title={title} aside={<SearchBox label={labels.flight.filter} onChange={setFilter} />}>
      <div class="scrolled" tabIndex={0}>
        <Table
          label={title}
          columns={parameterColumns}
          rows={found.slice(0, maxParameters)}
          keyOf={([name]) => name}
        />
        <Remainder count={found.length} limit={maxParameters} />
      </div>
    </Panel>
  );
}
