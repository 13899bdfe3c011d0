import './ensure-built.mjs';

export const { defineFilters, defineModule, run } = await import('../../dist/index.js');
