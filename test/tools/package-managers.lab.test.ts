import { SLOW_MODULES, testRecordings } from '../compare/replay.ts';

await testRecordings((module) => SLOW_MODULES.includes(module));
