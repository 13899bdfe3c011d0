export { PLAIN_FETCH } from '../../../http/contract.ts';
