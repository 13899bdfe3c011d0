export { finalize as settle } from './finalize.ts';
