import { afterAll } from 'vitest';
import { Lab, type LabOptions } from './lab.ts';

/** A lab for one test file: `const lab = await useLab({ hosts: 2 })` at its top level. */
export async function useLab(options: Omit<LabOptions, 'keepAs'>): Promise<Lab> {
  const lab = await Lab.start(options);
  afterAll(() => lab.stop());
  return lab;
}
