import { ShellLibrary } from '../../transport/script.ts';

export const packagesLibrary = new ShellLibrary('modules/packages/packages.sh');
