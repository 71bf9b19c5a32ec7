import { useMemo } from 'preact/hooks';

/**
 * Gives a `ref` that keeps an element's height in a custom property of the page. What is pinned to
 * the window's edge changes its height, and the rest must stay clear of it.
 */
export function useHeightProperty(property: string) {
  return useMemo(() => {
    const { style } = document.documentElement;
    const observer = new ResizeObserver(([entry]) => {
      style.setProperty(property, `${entry?.borderBoxSize[0]?.blockSize ?? 0}px`);
    });
    return (element: HTMLElement | null) => {
      observer.disconnect();
      if (element) observer.observe(element);
      else style.removeProperty(property);
    };
  }, [property]);
}
