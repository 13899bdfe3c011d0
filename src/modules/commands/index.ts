import type { ModuleIndex } from '../contract.ts';

export const commandModules: ModuleIndex = {};
