// The web app: the flight page, answered by the library in a worker.
import { useLayoutEffect, useState } from 'preact/hooks';
import { useCell } from '../flight/cell';
import { FlightPage } from '../flight/page';
import { mount } from '../shared/top_bar';
import { Actions } from './actions';
import { forgetView } from './address_view';
import { DropPage } from './drop_page';
import { DropTargets, FileInput } from './file_choice';
import { type Shown, shown } from './open_logs';
import { OpeningProgress, Problem } from './status';
import './app.css';

/** The address is cleared only once the page of the earlier logs has gone, which would refill it. */
function LogsPage({ logs }: { logs: Shown }) {
  const [isReady, setReady] = useState(!logs.isAddressStale);
  useLayoutEffect(() => {
    if (!isReady) forgetView();
    setReady(true);
  }, []);
  return (
    <>
      {isReady && <FlightPage actions={<Actions worker={logs.worker} />} />}
      <div class="notices">
        <OpeningProgress />
        <Problem />
      </div>
    </>
  );
}

function WebApp() {
  const logs = useCell(shown);
  return (
    <>
      <FileInput />
      {logs ? <LogsPage key={logs.serial} logs={logs} /> : <DropPage />}
      <DropTargets canAdd={logs !== null} />
    </>
  );
}

mount(<WebApp />);
