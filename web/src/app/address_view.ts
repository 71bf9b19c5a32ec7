// The view that the address holds, as a whole. flight/address.ts keeps its parts.
import { useEffect, useState } from 'preact/hooks';

const holdsView = () => location.hash.length > 1;

export function forgetView() {
  history.replaceState(null, '', location.href.replace(/#.*/, ''));
  dispatchEvent(new HashChangeEvent('hashchange'));
}

export function useHoldsView(): boolean {
  const [holds, setHolds] = useState(holdsView);
  useEffect(() => {
    const update = () => setHolds(holdsView());
    addEventListener('hashchange', update);
    return () => removeEventListener('hashchange', update);
  }, []);
  return holds;
}
