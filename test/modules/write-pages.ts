import { writeFiles } from '../write-files.ts';
import { modulePages, pagesFolder } from './pages.ts';

writeFiles(pagesFolder, await modulePages());
