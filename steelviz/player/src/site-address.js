// A reader's choices are kept in the address's query, so that a link has them and a jump to a heading leaves them.

export const linked = () => new URLSearchParams(location.search);

/** @param {string} key @param {string | null} value */
export function remember(key, value) {
  const address = new URL(location.href);
  if (address.searchParams.get(key) === value) return;
  if (value === null) address.searchParams.delete(key);
  else address.searchParams.set(key, value);
  history.replaceState(null, "", address);
}

/** Links to earlier versions of the site have the choices after the #. */
export function adoptOldLinks() {
  addEventListener("hashchange", () => location.hash.includes("=") && location.reload());
  if (location.hash.includes("=")) history.replaceState(null, "", `?${location.hash.slice(1)}`);
}

/** @param {import("./player.js").Player} player @param {string} key */
export function linkTime(player, key) {
  const time = Number.parseFloat(linked().get(key) ?? "");
  if (Number.isFinite(time)) player.pauseAt(time);
  let timer = 0;
  let last = player.pausedAt;
  player.onChange = () => {
    if (player.pausedAt === last) return;
    last = player.pausedAt;
    clearTimeout(timer); // Browsers ration changes of the address.
    timer = setTimeout(() => remember(key, last ? String(Number(last.toPrecision(6))) : null), 200);
  };
}
