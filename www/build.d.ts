/** The address that links point to unless the user sets another; empty for the page's own. */
declare const BUILD_BASE: string;
/** The page's files, and a digest of them that makes browsers take a new service worker. */
declare const BUILD: { files: string[]; digest: string };
