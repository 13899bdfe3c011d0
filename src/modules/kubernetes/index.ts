import type { ModuleIndex } from '../contract.ts';

export const kubernetesModules: ModuleIndex = {};
