// What build.mjs provides.
declare module "*.css" {
  const text: string;
  export default text;
}
declare const PLAYER_ID: string;
declare const PACKED_PLAYER: string;
