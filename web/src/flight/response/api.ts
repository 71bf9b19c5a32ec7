// The JSON of `mavloom log response --json`.
import type { Reading } from '../../shared/format';
import type { Catalogue } from '../../shared/labels';
import type { Range, Stored } from '../api';

type Words = Catalogue['response'];
export type Trust = keyof Words['trust'];

interface Loop {
  axis: keyof Words['axes'];
  actuators: keyof Words['actuators'];
  spans: Range[];
  gains: Record<string, Stored>;
  target: string | null;
  measured: string | null;
  degrees_per_unit: Reading;
}

export interface StepCurve {
  time_s: number[];
  value: number[];
  low: number[];
  high: number[];
}

export interface StepResponse extends Loop {
  rise_s: Reading;
  earliest_rise_s: Reading;
  latest_rise_s: Reading;
  peak: number;
  peak_error: number;
  peak_s: number;
  overshoot_percent: number;
  settling_s: Reading;
  trust: Trust;
  checks: { id: string; trust: Trust; text: string }[];
  advice: string | null;
  used: Range[];
  curve: StepCurve;
}

export interface Refusal extends Loop {
  obstacle: keyof Words['obstacles'];
  reason: string;
  advice: string;
}

export interface Responses {
  axes: StepResponse[];
  refused: Refusal[];
}

/** What one set of gains gave. */
export type Outcome = StepResponse | Refusal;

export const isMeasured = (outcome: Outcome) => 'curve' in outcome;
