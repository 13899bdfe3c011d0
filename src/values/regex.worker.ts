import { parentPort, workerData } from 'node:worker_threads';
import { runSearch } from './regex-search.ts';

parentPort?.postMessage(runSearch(workerData));
