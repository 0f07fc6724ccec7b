// Numbers as people read them.

/**
 * @param {number | null} value
 * @param {number} digits significant ones
 */
export function formatNumber(value, digits = 4) {
  if (value === null || !Number.isFinite(value)) return "–";
  const size = Math.abs(value);
  if (size !== 0 && (size < 1e-3 || size >= 1e6)) return Number(value.toPrecision(3)).toExponential();
  return String(Number(value.toPrecision(digits)));
}

/** To three digits of its largest part, which hides the noise in the others. @param {number[]} parts */
export function formatVector(parts) {
  const largest = Math.max(...parts.map(Math.abs));
  if (!Number.isFinite(largest)) return "–";
  const decimals = Math.max(0, Math.min(5, 2 - Math.floor(Math.log10(largest || 1000))));
  return parts.map((part) => Number(part.toFixed(decimals)) + 0).join(", ");
}

/** @param {number} metres */
export function formatLength(metres) {
  if (!Number.isFinite(metres)) return "–";
  const [unit, size] = metres >= 0.999 ? ["m", 1] : metres >= 0.00999 ? ["cm", 0.01] : ["mm", 0.001];
  return `${formatNumber(metres / size, 3)} ${unit}`;
}

/** A setting or a parameter. @param {string} key @param {unknown} value */
export function formatInput(key, value) {
  if (value === undefined) return "–";
  if (value === null) return "not set";
  if (typeof value !== "number") return typeof value === "string" ? value : JSON.stringify(value);
  const rate = Math.round(1 / value);
  return key === "dt" && Math.abs(rate * value - 1) < 1e-9 ? `1/${rate}` : formatNumber(value, 6);
}

/** The least of 1, 2 and 5 times a power of ten that is no less than `value`. @param {number} value */
export function roundedUp(value) {
  const decade = 10 ** Math.floor(Math.log10(value));
  return decade * ([1, 2, 5].find((factor) => factor * decade >= value * 0.999) ?? 10);
}
