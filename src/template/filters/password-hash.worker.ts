import { parentPort, workerData } from 'node:worker_threads';
import { hashSync } from 'bcryptjs';
import { encrypt } from 'unixcrypt';

const [password, setting] = workerData as [string, string];
parentPort?.postMessage(setting.startsWith('$2') ? hashSync(password, setting) : encrypt(password, setting));
