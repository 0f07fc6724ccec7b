// Bundles the player into static/: for a single page, for notebooks and for the site, with KaTeX's style.

import { createHash } from "node:crypto";
import { cp, mkdir, readFile, writeFile } from "node:fs/promises";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const installed = (path) => here(`../../node_modules/${path}`);

async function bundle(entry, globalName, define = {}) {
  const { outputFiles } = await build({
    entryPoints: [here(`src/${entry}`)],
    bundle: true,
    minify: true,
    write: false,
    format: "iife",
    target: "es2022",
    loader: { ".css": "text" },
    legalComments: "none",
    globalName,
    define,
  });
  return outputFiles[0].text;
}

const licences = await Promise.all(
  ["three", "uplot", "fflate", "mp4-muxer"].map(
    async (name) => `/*! ${name}\n${await readFile(installed(`${name}/LICENSE`))}*/\n`,
  ),
);
const player = licences.join("") + (await bundle("player.js", "steelviz"));
const packed = gzipSync(player, { level: 9 }).toString("base64");
const playerId = { PLAYER_ID: JSON.stringify(createHash("sha256").update(player).digest("hex").slice(0, 16)) };

await mkdir(here("static/katex"), { recursive: true });
await writeFile(here("static/player.js"), player);
await writeFile(here("static/site.js"), await bundle("site.js", undefined, { PACKED_PLAYER: JSON.stringify(packed) }));
await writeFile(here("static/notebook.js"), await bundle("notebook.js", "steelvizNotebook", playerId));
await writeFile(here("static/lab.js"), await bundle("lab.js", "steelvizLab", playerId));
await writeFile(here("static/code.js"), await bundle("code.js", "steelvizCode"));
await cp(installed("katex/LICENSE"), here("static/katex/LICENSE"));
await cp(installed("katex/dist/katex.min.css"), here("static/katex/katex.min.css"));
await cp(installed("katex/dist/fonts"), here("static/katex/fonts"), {
  recursive: true,
  filter: (path) => !/\.(ttf|woff)$/.test(path), // Every browser with WebGL 2 reads woff2.
});
