// The answers to the questions `spectrum` and `spectrogram`. docs/spectrum.md describes them.
import type { Range } from '../api';

export const axes = ['x', 'y', 'z'] as const;
export type Axis = (typeof axes)[number];
export type Stage = 'before' | 'after' | 'unknown';
export type Basis = 'time' | 'throttle' | 'motor_speed';

/** The values that say which time both questions are about. */
export type Scope = Record<string, number>;

export interface SegmentRecord {
  offset: number;
  length: number;
  t: number;
}

export interface Source {
  sensor: 'gyro' | 'accel';
  instance: number;
  filters: Stage;
}

export interface Spectrum extends Source {
  message: string;
  rate_hz: number;
  resolution_hz: number;
  has_throttle: boolean;
  has_motor_speed: boolean;
  folding: string | null;
  /** For each axis, a value at every multiple of the resolution. */
  density_db: number[][];
}

export interface Peak extends Source {
  axis: Axis;
  hz: number;
  low_hz: number;
  high_hz: number;
  amplitude: number;
  kind: 'motor' | 'harmonic' | 'resonance' | 'oscillation' | 'unidentified';
  order: number | null;
  reason: string;
  /** An index into the report's spectra. */
  spectrum: number;
  record: SegmentRecord;
}

export interface Notch {
  reason: string;
  settings: { name: string; value: number; present: number | null }[];
}

export interface SpectrumReport {
  peaks: Peak[];
  doubtful_peaks: Peak[];
  notches: Notch[];
  no_notch_reason: string | null;
  limitation: string | null;
  advice: string | null;
  period: 'chosen' | 'flying' | 'armed' | 'logged';
  spans: Range[];
  spectra: Spectrum[];
}

export interface Column {
  from: number;
  to: number;
  motor_hz: number | null;
  record: SegmentRecord;
  density_db: number[];
}

export interface Spectrogram {
  first_row_hz: number;
  row_hz: number;
  columns: Column[];
}

/** What the tab's panels show: the spectra of one sensor, at each stage that the log has. */
export interface Shown {
  scope: Scope;
  report: SpectrumReport;
  spectra: Spectrum[];
  peaks: Peak[];
  doubtful: Peak[];
  topHz: number;
  showBytes: (record: SegmentRecord, claim: string) => void;
}
