// What build.mjs provides.
declare module "*.css" {
  const text: string;
  export default text;
}
declare const PACKED_PLAYER: string;
declare const PLAYER_ID: string;
