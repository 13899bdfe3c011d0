import type { Deliberate } from './index.ts';

export const fileDifferences: Deliberate[] = [];
