// The little of Node that the server uses.
declare const process: { argv: string[]; stdin: unknown; stdout: { write(text: string): void } };
declare const Buffer: { from(bytes: ArrayBufferLike): { toString(encoding: "base64"): string } };
declare module "node:readline" {
  export function createInterface(options: { input: unknown }): AsyncIterable<string>;
}
