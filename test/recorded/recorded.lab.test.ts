import { needsAnsible } from './cases.ts';
import { compareWithRecording } from './compare.ts';

compareWithRecording(needsAnsible);
