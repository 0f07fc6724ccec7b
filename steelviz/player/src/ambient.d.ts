// What build.mjs provides.
declare module "*.css" {
  const text: string;
  export default text;
}
declare const PLAYER_ID: string;
declare const PACKED_PLAYER: string;
// What Sphinx's language_data.js provides on the search page.
declare const stopwords: Set<string>;
declare class Stemmer {
  stemWord(word: string): string;
}
