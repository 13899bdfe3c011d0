import type { RunResult } from '../project.ts';

export interface Sample extends Pick<RunResult, 'recap'> {
  seconds: number;
  /** Of the controller's processes. */
  cpuSeconds: number;
  /** The largest resident size of the controller's process. */
  peakMib: number;
}

export type Medians = Pick<Sample, 'seconds' | 'cpuSeconds' | 'peakMib'>;

/** One line of the table. `met` is left out where there is no target. */
export interface Line {
  measure: string;
  figures: string;
  target?: string;
  met?: boolean;
}

export const TABLE_HEAD = '| Measure | Figures | Target | Outcome |\n|---|---|---|---|';

export function formatLine({ measure, figures, target = '', met }: Line): string {
  const outcome = met === undefined ? '' : met ? 'met' : '**missed**';
  return `| ${measure} | ${figures} | ${target} | ${outcome} |`;
}

export function median(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[Math.floor((sorted.length - 1) / 2)] + sorted[Math.floor(sorted.length / 2)]) / 2;
}

export async function medians(repeats: number, take: () => Promise<Sample>): Promise<Medians> {
  const samples: Sample[] = [];
  while (samples.length < repeats) samples.push(await take());
  return {
    seconds: median(samples.map(({ seconds }) => seconds)),
    cpuSeconds: median(samples.map(({ cpuSeconds }) => cpuSeconds)),
    peakMib: median(samples.map(({ peakMib }) => peakMib)),
  };
}

export const time = ({ seconds }: Pick<Sample, 'seconds'>): string => `${seconds.toFixed(seconds < 10 ? 2 : 1)} s`;
export const cpu = ({ cpuSeconds }: Medians): string => `${cpuSeconds.toFixed(2)} s`;
export const memory = ({ peakMib }: Medians): string => `${peakMib.toFixed(0)} MiB`;
export const times = (ratio: number): string => `${ratio.toFixed(ratio < 10 ? 2 : 1)} times`;

export function atMost(limit: number, ratio: number, measure: string, figures: string): Line {
  return { measure, figures: `${figures}: ${times(ratio)}`, target: `at most ${limit} times`, met: ratio <= limit };
}

export function atLeast(limit: number, ratio: number, measure: string, figures: string): Line {
  return { measure, figures: `${figures}: ${times(ratio)}`, target: `at least ${limit} times`, met: ratio >= limit };
}
