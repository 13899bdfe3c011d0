import type { ModuleIndex } from '../contract.ts';

export const controlModules: ModuleIndex = {};
