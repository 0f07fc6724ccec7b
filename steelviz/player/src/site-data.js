// What the site's pages load. Data comes in script files, because `fetch` fails on file://.

import { element } from "./dom.js";
import { gunzipped } from "./packing.js";

/** @type {Promise<typeof import("./player.js")>} */
export const playerModule = gunzipped(PACKED_PLAYER).then((code) => new Function(`${code};return steelviz`)());
/** @type {Map<string, Promise<any>>} */
const loaded = new Map();

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));

/** A data script sets its own element's `packed`. @param {string} url @returns {Promise<any>} */
export function load(url) {
  const loading =
    loaded.get(url) ??
    new Promise((resolve, reject) => {
      const script = element("script", { src: url });
      script.onload = () => resolve(/** @type {any} */ (script).packed);
      script.onerror = reject;
      document.head.append(script);
    })
      .then(gunzipped)
      .then(JSON.parse)
      .catch(() => {
        loaded.delete(url);
        throw new Error(`${url} is missing or damaged. Load the page again, or build the site again.`);
      });
  loaded.set(url, loading);
  return loading;
}

/** On file://, a browser follows a link that says `download`. So the file is taken from its copy as a script. */
export function saveDownloads() {
  if (location.protocol !== "file:") return;
  for (const link of document.querySelectorAll("a[download]")) {
    const address = link.getAttribute("href") ?? "";
    link.addEventListener("click", async (event) => {
      event.preventDefault();
      try {
        const href = URL.createObjectURL(new Blob([await load(`${address}.js`)], { type: "application/octet-stream" }));
        element("a", { href, download: address.split("/").pop() ?? "" }).click();
      } catch (error) {
        link.parentElement?.after(element("p", { class: "status", role: "alert" }, messageOf(error)));
      }
    });
  }
}
