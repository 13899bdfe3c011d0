import type * as Api from '../../api.d.ts';

// These only give users' compilers the types.
export const defineModule: typeof Api.defineModule = (module) => module;
export const defineFilters: typeof Api.defineFilters = (filters) => filters;
