// One WebGL context serves every player on a page, because browsers blank the oldest beyond about 16.
// So do the lights and the shadow map.

import { Color, DirectionalLight, Fog, HemisphereLight, Scene, Vector3, WebGLRenderer } from "three";
import { once } from "./materials.js";
import { palette } from "./theme.js";

export const TOWARDS_SUN = new Vector3(...palette.towardsSun).normalize();

/** The renderer, or null where the browser has no WebGL 2. */
export const sharedRenderer = once(() => {
  const canvas = document.createElement("canvas");
  const context = canvas.getContext("webgl2", { antialias: true, alpha: false });
  const renderer = context && new WebGLRenderer({ canvas, context });
  if (renderer) renderer.shadowMap.enabled = true;
  return renderer;
});

/** Without one, fine filtering of the grid takes a third of a picture's time. */
export function hasGpu() {
  const context = sharedRenderer()?.getContext();
  const details = context?.getExtension("WEBGL_debug_renderer_info");
  return !/swiftshader|llvmpipe|software/i.test(
    (details && context?.getParameter(details.UNMASKED_RENDERER_WEBGL)) ?? "",
  );
}

const studio = once(() => {
  const [scene, fog, sun] = [new Scene(), new Fog(0), new DirectionalLight("#ffffff", 1.75)];
  const sky = new HemisphereLight("#ffffff", "#8a8f99", 1.75);
  sky.position.set(0, 0, 1);
  sun.castShadow = true;
  sun.shadow.mapSize.setScalar(1024);
  sun.shadow.radius = 3;
  Object.assign(scene.add(sky, sun, sun.target), { fog, background: fog.color });
  return { scene, fog, sun };
});

/**
 * Draw `content`, and copy the picture into a 2D canvas.
 * @param {import("three").Object3D[]} content
 * @param {import("./camera.js").Shot} shot
 * @param {{haze: number, sky: string}} air `haze` is the distance at which the ground starts to fade.
 * @param {HTMLCanvasElement} canvas
 */
export function paint(content, { lens, lit }, { haze, sky }, canvas) {
  const renderer = sharedRenderer();
  if (!renderer) return;
  const source = renderer.domElement;
  if (source.width !== canvas.width || source.height !== canvas.height) {
    renderer.setSize(canvas.width, canvas.height, false);
  }
  const { scene, fog, sun } = studio();
  Object.assign(fog, { near: haze, far: 2.5 * haze }).color.copy(new Color(sky));
  aim(sun, lit);
  renderer.render(scene.add(...content), lens);
  scene.remove(...content);
  renderer.renderLists.dispose(); // They would keep a dropped player's meshes alive.
  canvas.getContext("2d")?.drawImage(source, 0, 0);
}

/** @param {DirectionalLight} sun @param {import("three").Sphere} lit */
function aim(sun, { center, radius }) {
  sun.position.copy(center).addScaledVector(TOWARDS_SUN, 4 * radius);
  sun.target.position.copy(center);
  const sides = { left: -radius, right: radius, bottom: -radius, top: radius, near: radius / 10, far: 12 * radius };
  Object.assign(sun.shadow.camera, sides).updateProjectionMatrix();
  sun.shadow.normalBias = radius / 100;
}
