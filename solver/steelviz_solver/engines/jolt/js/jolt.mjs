// Jolt itself, from the address that the process was started with, and scratch values to pass to it.

/** @type {typeof import("jolt-physics").default} */
const start = (await import(process.argv[2])).default;
export const Jolt = await start();

// Whatever is made with `new` stays in WebAssembly's memory until it is destroyed, so arguments are used in turn.
/**
 * @template T
 * @param {() => T} make
 */
function inTurn(make) {
  const values = [make(), make(), make(), make()];
  let turn = 0;
  return () => values[turn++ % values.length];
}

const vectors = inTurn(() => new Jolt.Vec3());
const points = inTurn(() => new Jolt.RVec3());
const quaternions = inTurn(() => new Jolt.Quat());

/** @param {number[]} values */
export function vector([x, y, z]) {
  const made = vectors();
  made.Set(x, y, z);
  return made;
}

/** @param {number[]} values */
export function point([x, y, z]) {
  const made = points();
  made.Set(x, y, z);
  return made;
}

/** @param {number[]} values */
export function quaternion([x, y, z, w]) {
  const made = quaternions();
  made.Set(x, y, z, w);
  return made;
}

/** @param {{GetX(): number, GetY(): number, GetZ(): number}} value */
export function xyz(value) {
  return [value.GetX(), value.GetY(), value.GetZ()];
}
