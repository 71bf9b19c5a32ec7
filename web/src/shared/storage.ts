/** A browser may refuse storage, as for a page opened from a file. That gives `undefined`. */
export function withStorage<T>(use: (storage: Storage) => T): T | undefined {
  try {
    return use(localStorage);
  } catch {
    return undefined;
  }
}
