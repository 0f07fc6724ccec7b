// How many views stand side by side: as many as makes the action largest, and leaves room for their labels.

/** The height of one row of views, as in player.css: at most this many pixels, and this share of the width. */
const [USUAL_HEIGHT, TALLEST] = [400, 0.9];
/** Side by side is easier to compare, so each further row has to enlarge the action by this factor. */
const WORTH_A_ROW = 1.2;
const MOST_COLUMNS = 4;
/** About how many pixels a letter of a label takes, and what a label needs besides. */
const [LETTER, AROUND_A_LABEL, NARROWEST] = [6.6, 28, 100];

/** The height of each row, as a share of that of a single one. @param {number} rows */
const shareOf = (rows) => Math.max(1.1 / rows, 0.36) / (rows === 1 ? 1.1 : 1);

/**
 * @param {number} count Of the views.
 * @param {number} width Of them all, in pixels.
 * @param {number} shape The action's width over its height.
 * @param {string[]} labels
 */
export function columnsFor(count, width, shape, labels) {
  const longestWord = labels
    .flatMap((label) => label.split(/\s/))
    .reduce((most, { length }) => Math.max(most, length), 0);
  const narrowest = Math.max(NARROWEST, AROUND_A_LABEL + LETTER * Math.min(longestWord, 32));
  const height = Math.min(USUAL_HEIGHT, TALLEST * width);
  let best = { columns: 1, share: 1, worth: 0 };
  for (let most = Math.max(1, Math.min(count, MOST_COLUMNS, Math.floor(width / narrowest))); most > 0; most--) {
    const rows = Math.ceil(count / most);
    const [columns, share] = [Math.ceil(count / rows), shareOf(rows)];
    const worth = Math.min(width / columns / shape, share * height) / WORTH_A_ROW ** rows;
    if (worth > best.worth) best = { columns, share, worth };
  }
  return best;
}
