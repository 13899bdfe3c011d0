import type { ModuleIndex } from '../contract.ts';

export const networkModules: ModuleIndex = {};
