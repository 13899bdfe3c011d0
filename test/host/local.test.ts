import { describeCommandModules } from '../modules/commands/behaviour.ts';
import { describeFileModules } from '../modules/files/behaviour.ts';
import { describeTrees } from '../modules/files/trees.ts';
import { describeWriting } from '../modules/files/writing.ts';
import { describeObserving } from './observing.ts';
import { useMachine } from './site.ts';
import { describeUndoing } from './undoing.ts';

const open = useMachine();

describeObserving(open);
describeWriting(open);
describeTrees(open);
describeFileModules(open);
describeCommandModules(open);
describeUndoing(open);
