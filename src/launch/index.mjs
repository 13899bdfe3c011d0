import { loadBundle } from './bundle.cjs';

export const { defineFilters, defineModule, run } = await (await loadBundle()).library();
