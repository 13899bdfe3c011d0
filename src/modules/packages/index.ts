import type { ModuleIndex } from '../contract.ts';

export const packageModules: ModuleIndex = {};
