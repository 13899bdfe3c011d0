// `npm run setup`: installs what the tests and the linters need, and runs none of them.
import { prepareAnsible, prepareLab, prepareLinters, prepareTools } from './prepare.ts';
import { CLUSTER_TESTS, TESTS } from './requirements.ts';

const reason =
  (await prepareLab(TESTS)) ??
  (await prepareLab(CLUSTER_TESTS)) ??
  (await prepareAnsible()) ??
  (await prepareTools()) ??
  (await prepareLinters());
console.log(reason ? `Set-up is incomplete, because ${reason}.` : 'Everything that the tests need is installed.');
process.exitCode = reason ? 1 : 0;
