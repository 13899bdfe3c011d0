import { parentPort, workerData } from 'node:worker_threads';
import { runSearch } from './search.ts';

parentPort?.postMessage(runSearch(workerData));
