import type { ModuleIndex } from '../contract.ts';

export const fileModules: ModuleIndex = {};
