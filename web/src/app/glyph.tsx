const paths = {
  open: 'M3 19V5h6l2 3h10v11z',
  add: 'M12 5v14M5 12h14',
  save: 'M12 4v11M7 11l5 5 5-5M4 20h16',
  lock: 'M5 11h14v10H5zM8 11V7a4 4 0 0 1 8 0v4',
  verdict: 'M4 11a7 7 0 1 0 14 0 7 7 0 1 0-14 0M16 16l5 5M11 8v3M11 14v.1',
  charts: 'M3 3v18h18M7 15l4-6 4 4 5-7',
  replay: 'M12 2l9 5v10l-9 5-9-5V7zM3 7l9 5 9-5M12 12v10',
  tuning: 'M2 19h5l3-14 3 14h2l2-6 2 6h3',
};

export function Glyph({ name }: { name: keyof typeof paths }) {
  return (
    <svg class="icon" viewBox="0 0 24 24" aria-hidden="true">
      <path d={paths[name]} />
    </svg>
  );
}
