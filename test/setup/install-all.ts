// `npm run setup`: installs what every test needs, and runs none.
import { prepareAnsible, prepareLab } from './prepare.ts';
import { CLUSTER, TESTS } from './requirements.ts';

const reason = (await prepareLab(TESTS)) ?? (await prepareLab(CLUSTER)) ?? (await prepareAnsible());
console.log(reason ? `Set-up is incomplete, because ${reason}.` : 'Everything that the tests need is installed.');
process.exitCode = reason ? 1 : 0;
