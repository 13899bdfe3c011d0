import type { ModuleIndex } from '../contract.ts';

export const systemModules: ModuleIndex = {};
