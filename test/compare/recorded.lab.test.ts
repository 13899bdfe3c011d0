import { SLOW_MODULES, testRecordings } from './replay.ts';

await testRecordings((module) => !SLOW_MODULES.includes(module));
