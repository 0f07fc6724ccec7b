// Each world's number, and a red floor under those that are sick. They are drawn before the bodies, so they hide none.

import {
  BufferGeometry,
  CanvasTexture,
  Color,
  CustomBlending,
  DoubleSide,
  Float32BufferAttribute,
  Group,
  LinearFilter,
  Mesh,
  MeshBasicMaterial,
  Vector3,
} from "three";
import { once } from "./materials.js";
import { BODY } from "./motion.js";
import { sickWorldsOf } from "./worlds.js";

/** @import { Bodies } from "./bodies.js" */
/** @import { Shot } from "./camera.js" */
/** @import { Layout } from "./layout.js" */
/** @typedef {{x: number, y: number}} Point In CSS pixels, rightwards and upwards from the middle of the picture. */
/** @typedef {{world: number, middle: Point, width: number, foot: Point, floor: Point[]}} Spot A world in the picture. */

/** A digit's cell, in CSS pixels, and how many texels it has to one of those. */
const [DIGIT_WIDTH, DIGIT_HEIGHT, SHARPNESS] = [8, 15, 2];
/** The cell after the digits is filled. */
const FILLED = 10;
const PADDING = 3;
/** A world has room for its number if it is this many pixels wide, and this many more for each digit of the last. */
const [LEAST_ROOM, ROOM_FOR_A_DIGIT] = [26, 7];
/** Sick worlds that have no room get their numbers over the picture, up to this many. */
const MOST_RAISED = 24;
const [UNDER_BODIES, OVER_BODIES] = [-1, 2];
const [WHITE, SICK] = [new Color("#ffffff"), new Color("#c1121f")];

const digits = once(() => {
  const atlas = document.createElement("canvas");
  Object.assign(atlas, { width: (FILLED + 1) * DIGIT_WIDTH * SHARPNESS, height: DIGIT_HEIGHT * SHARPNESS });
  const pen = /** @type {CanvasRenderingContext2D} */ (atlas.getContext("2d"));
  pen.scale(SHARPNESS, SHARPNESS);
  pen.fillRect(0, 0, atlas.width, atlas.height);
  Object.assign(pen, { fillStyle: "#fff", font: "600 12px system-ui, sans-serif", textAlign: "center" });
  for (let digit = 0; digit < FILLED; digit++) pen.fillText(String(digit), (digit + 0.5) * DIGIT_WIDTH, 12, 7.5);
  pen.fillRect(FILLED * DIGIT_WIDTH, 0, DIGIT_WIDTH, DIGIT_HEIGHT);
  // It blends without being `transparent`, which would put it after the bodies.
  return new MeshBasicMaterial({
    alphaMap: Object.assign(new CanvasTexture(atlas), { generateMipmaps: false, minFilter: LinearFilter }),
    blending: CustomBlending,
    vertexColors: true,
    side: DoubleSide,
    depthTest: false,
    depthWrite: false,
    fog: false,
  });
});

/** Quads that lie flat on the screen. */
class Quads extends Mesh {
  /** @type {Record<string, number[]>} */
  #values = { position: [], uv: [], color: [] };

  /** @param {number} renderOrder */
  constructor(renderOrder) {
    super(new BufferGeometry(), digits());
    Object.assign(this, { renderOrder, frustumCulled: false });
  }

  /** @param {Point[]} corners Anticlockwise from the lower left. @param {number} cell @param {Color} color @param {number} opacity */
  put(corners, cell, color, opacity = 1) {
    const { position, uv, color: colors } = this.#values;
    for (const corner of [0, 1, 2, 0, 2, 3]) {
      const across = cell === FILLED ? 0.5 : Number(corner === 1 || corner === 2);
      position.push(corners[corner].x, corners[corner].y, 0);
      uv.push((cell + across) / (FILLED + 1), corner >> 1);
      colors.push(color.r, color.g, color.b, opacity);
    }
  }

  flush() {
    this.geometry.dispose();
    this.geometry = new BufferGeometry();
    this.visible = this.#values.position.length > 0;
    for (const [name, size] of Object.entries({ position: 3, uv: 2, color: 4 })) {
      this.geometry.setAttribute(name, new Float32BufferAttribute(this.#values[name].splice(0), size));
    }
  }
}

/** @param {number} left @param {number} top @param {number} width */
const rectangle = (left, top, width) => [
  { x: left, y: top - DIGIT_HEIGHT },
  { x: left + width, y: top - DIGIT_HEIGHT },
  { x: left + width, y: top },
  { x: left, y: top },
];

/** @param {number} world */
const widthOfNumber = (world) => String(world).length * DIGIT_WIDTH + 2 * PADDING;

export class WorldMarks extends Group {
  #under = new Quads(UNDER_BODIES);
  #over = new Quads(OVER_BODIES);
  /** @type {Spot[]} Those in the picture. */
  #spots = [];
  /** @type {Spot[]} */
  #numbered = [];
  #crowd;
  #layout;
  /** What they were last drawn for. */
  #drawnFor = "";

  /** @param {Bodies} crowd @param {Layout} layout */
  constructor(crowd, layout) {
    super();
    this.#crowd = crowd;
    this.#layout = layout;
    this.sick = sickWorldsOf(crowd.variant);
    this.add(this.#under, this.#over);
  }

  /** @param {Shot} shot @param {{width: number, height: number}} size @param {import("./view.js").Moment} moment */
  showIn(shot, size, { time, theme }) {
    const { lens, pixel, distance } = shot;
    const key = [lens.matrixWorld.elements, pixel, size.width, theme.name, this.#layout.grid.across ? 0 : time].join();
    if (key === this.#drawnFor) return;
    this.#drawnFor = key;
    this.position.set(0, 0, -distance).applyMatrix4(lens.matrixWorld);
    this.quaternion.copy(lens.quaternion);
    this.scale.setScalar(pixel);
    this.#spots = this.#spotsIn(shot, size);
    const sick = this.#spots.filter(({ world }) => this.sick.has(world));
    for (const { floor, width } of sick) this.#under.put(floor, FILLED, SICK, width < 30 ? 0.7 : 0.22);
    const room = LEAST_ROOM + ROOM_FOR_A_DIGIT * String(this.#layout.places.length - 1).length;
    const hasRoom = (/** @type {Spot} */ { width }) => width >= room;
    const raised = sick.filter((spot) => !hasRoom(spot));
    const roomy = this.#spots.filter(hasRoom).sort((a, b) => +this.sick.has(b.world) - +this.sick.has(a.world));
    const ink = new Color(theme.text);
    this.#numbered = [];
    for (const spot of [...(raised.length > MOST_RAISED ? [] : raised), ...roomy]) {
      if (!this.#numbered.some((other) => isUnder(other, spot.foot, widthOfNumber(spot.world) / 2, DIGIT_HEIGHT / 2))) {
        this.#write(spot, hasRoom(spot) ? this.#under : this.#over, ink, size);
      }
    }
    this.#under.flush();
    this.#over.flush();
  }

  /** The world whose number is at a point. @param {Point} point */
  numberAt(point) {
    return this.#numbered.find((spot) => isUnder(spot, point, 0, 2))?.world;
  }

  /** The world that stands at a point. @param {Point} point */
  worldAt(point) {
    const away = (/** @type {Spot} */ { middle }) => Math.hypot(middle.x - point.x, middle.y - point.y);
    const near = this.#spots.filter((spot) => away(spot) < Math.max(spot.width / 2, 6));
    return this.numberAt(point) ?? near.sort((a, b) => away(a) - away(b))[0]?.world;
  }

  release() {
    for (const quads of [this.#under, this.#over]) quads.geometry.dispose();
  }

  /** @param {Spot} spot @param {Quads} quads @param {Color} ink @param {{width: number, height: number}} size */
  #write(spot, quads, ink, size) {
    const { world, foot } = spot;
    const [width, isSick] = [widthOfNumber(world), this.sick.has(world)];
    // On whole pixels, or the digits blur.
    const left = Math.round(foot.x - width / 2 + size.width / 2) - size.width / 2;
    const top = Math.round(foot.y + DIGIT_HEIGHT / 2 + size.height / 2) - size.height / 2;
    if (isSick) quads.put(rectangle(left, top, width), FILLED, SICK);
    for (const [place, digit] of [...String(world)].entries()) {
      quads.put(rectangle(left + PADDING + place * DIGIT_WIDTH, top, DIGIT_WIDTH), Number(digit), isSick ? WHITE : ink);
    }
    this.#numbered.push(spot);
  }

  /** @param {Shot} shot @param {{width: number, height: number}} size @returns {Spot[]} */
  #spotsIn({ lens }, size) {
    const { places, grid } = this.#layout;
    const [point, moved] = [new Vector3(), new Vector3()];
    /** @param {number} x @param {number} y @param {number} z */
    const seen = (x, y, z) => {
      point.set(x, y, z).add(moved).project(lens);
      return { x: (point.x * size.width) / 2, y: point.z < 1 ? (point.y * size.height) / 2 : Number.NaN };
    };
    return places.slice(0, this.#crowd.model.worlds).flatMap(({ min, max }, world) => {
      if (!grid.across) this.#travelOf(world, moved);
      const middle = seen((min.x + max.x) / 2, (min.y + max.y) / 2, (min.z + max.z) / 2);
      if (!(Math.abs(middle.x) < 0.6 * size.width && Math.abs(middle.y) < 0.6 * size.height)) return [];
      const floor = [0, 1, 3, 2].map((bits) => seen((bits & 1 ? max : min).x, (bits & 2 ? max : min).y, min.z));
      if (floor.some(({ y }) => Number.isNaN(y))) return [];
      const edges = floor.map(({ x, y }, corner) => {
        const next = floor[(corner + 1) % 4];
        return { x: (x + next.x) / 2, y: (y + next.y) / 2 - DIGIT_HEIGHT / 2 };
      });
      const across = floor.map(({ x }) => x);
      const foot = edges.reduce((lowest, each) => (each.y < lowest.y ? each : lowest));
      return [{ world, middle, floor, foot, width: Math.max(...across) - Math.min(...across) }];
    });
  }

  /** Outside a grid a world has no place of its own, and its number goes with its first body. @param {number} world @param {Vector3} result */
  #travelOf(world, result) {
    const { model, matrices, variant } = this.#crowd;
    const body = model.firstBodies.get(world);
    if (body === undefined) return result.set(0, 0, 0);
    result.fromArray(matrices, 16 * body + 12).sub(new Vector3(...variant.motion.vector(BODY.position, 0, body)));
    return result.setZ(0);
  }
}

/** Whether a spot's number comes within these distances of a point. @param {Spot} spot @param {Point} point @param {number} across @param {number} up */
const isUnder = ({ world, foot }, { x, y }, across, up) =>
  Math.abs(x - foot.x) < widthOfNumber(world) / 2 + across && Math.abs(y - foot.y) < DIGIT_HEIGHT / 2 + up;
