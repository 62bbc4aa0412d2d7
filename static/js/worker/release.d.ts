/** What app/web/pages/pad.py writes ahead of the worker's source. The first of the files is the pad's script. */
declare const RELEASE: { version: string; files: string[]; languages: string[] };
