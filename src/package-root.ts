import { fileURLToPath } from 'node:url';

/** The folder that holds package.json, roles/ and dist/. This file is one level below it, as source and when bundled. */
export const packageRoot: string = fileURLToPath(new URL('..', import.meta.url));
