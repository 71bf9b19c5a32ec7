import { useEffect, useState } from 'preact/hooks';
import { withStorage } from './storage';
import './theme.css';

export type Theme = 'light' | 'dark';

const storageKey = 'mavloom.theme';
const systemIsDark = matchMedia('(prefers-color-scheme: dark)');
const changes = new EventTarget();

let chosen = withStorage((storage) => storage.getItem(storageKey));

function currentTheme(): Theme {
  if (chosen === 'light' || chosen === 'dark') return chosen;
  return systemIsDark.matches ? 'dark' : 'light';
}

function applyTheme() {
  document.documentElement.dataset.theme = currentTheme();
  changes.dispatchEvent(new Event('change'));
}

applyTheme();
systemIsDark.addEventListener('change', applyTheme);

export function toggleTheme() {
  const next = currentTheme() === 'dark' ? 'light' : 'dark';
  chosen = next;
  withStorage((storage) => storage.setItem(storageKey, next));
  applyTheme();
}

function useChanging<T>(source: EventTarget, read: () => T): T {
  const [value, setValue] = useState(read);
  useEffect(() => {
    const update = () => setValue(read());
    update();
    source.addEventListener('change', update);
    return () => source.removeEventListener('change', update);
  }, [source]);
  return value;
}

const narrow = matchMedia('(max-width: 700px)');

export const useTheme = () => useChanging(changes, currentTheme);
export const useIsPhone = () => useChanging(narrow, () => narrow.matches);

export const seriesColourCount = 8;

/** The custom property that holds the colour of a plot's `index`th line. */
export const seriesProperty = (index: number) => `--series-${index % seriesColourCount}`;
export const seriesColour = (index: number) => `var(${seriesProperty(index)})`;

/** Gives a custom property's value, since a canvas cannot use the property itself. */
export const resolveColour = (property: string) =>
  getComputedStyle(document.documentElement).getPropertyValue(property);
