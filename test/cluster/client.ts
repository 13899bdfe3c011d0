import { readFileSync } from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import { parse } from 'yaml';

const INTERVAL_MS = 200;
const TIMEOUT_MS = 10_000;

export interface Losses {
  calls: number;
  lost: number;
  /** The longest time without an answer. */
  longestGapSeconds: number;
  /** When that began, to look up in the run's journal. */
  longestGapFrom: Date;
}

/** The certificates of a kubeconfig, as `https` takes them. */
export function credentialsOf(kubeconfigFile: string): https.RequestOptions {
  const { clusters, users } = parse(readFileSync(kubeconfigFile, 'utf8'));
  const decoded = (text: string) => Buffer.from(text, 'base64');
  return {
    ca: decoded(clusters[0].cluster['certificate-authority-data']),
    cert: decoded(users[0].user['client-certificate-data']),
    key: decoded(users[0].user['client-key-data']),
  };
}

function isAnswered(url: string, options: https.RequestOptions): Promise<boolean> {
  return new Promise((resolve) => {
    const settings = { ...options, agent: false, signal: AbortSignal.timeout(TIMEOUT_MS) };
    (url.startsWith('https:') ? https : http)
      .get(url, settings, (response) => resolve(response.resume().statusCode === 200))
      .on('error', () => resolve(false));
  });
}

/** Calls `url` at a steady rate, each time on a new connection and without a second try, until the result is called. */
export function keepCalling(url: string, options: https.RequestOptions = {}): () => Promise<Losses> {
  const calls: Promise<boolean>[] = [];
  const answers = [performance.now()];
  const call = async () => (await isAnswered(url, options)) && answers.push(performance.now()) > 0;
  const timer = setInterval(() => calls.push(call()), INTERVAL_MS);
  return async () => {
    clearInterval(timer);
    const end = performance.now();
    const lost = (await Promise.all(calls)).filter((answered) => !answered).length;
    const gaps = answers.map((time, index) => (answers[index + 1] ?? end) - time);
    const longest = Math.max(...gaps);
    const longestGapFrom = new Date(performance.timeOrigin + answers[gaps.indexOf(longest)]);
    return { calls: calls.length, lost, longestGapSeconds: longest / 1000, longestGapFrom };
  };
}
