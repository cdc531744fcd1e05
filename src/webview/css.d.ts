/** esbuild gathers the style sheets that modules import into one. */
declare module '*.css';
