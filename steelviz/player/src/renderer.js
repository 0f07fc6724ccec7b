// One WebGL context serves every player on a page, because browsers blank the oldest beyond about 16.

import { WebGLRenderer } from "three";

/** @type {WebGLRenderer | null | undefined} */
let shared;

/** The renderer, or null where the browser has no WebGL 2. */
export function sharedRenderer() {
  if (shared === undefined) {
    const canvas = document.createElement("canvas");
    const context = canvas.getContext("webgl2", { antialias: true, alpha: false });
    shared = context && new WebGLRenderer({ canvas, context });
    if (shared) shared.shadowMap.enabled = true;
  }
  return shared;
}

/**
 * Draw a scene, and copy the picture into a 2D canvas.
 * @param {import("three").Scene} scene
 * @param {import("three").Camera} camera
 * @param {HTMLCanvasElement} canvas
 */
export function paint(scene, camera, canvas) {
  const renderer = sharedRenderer();
  if (!renderer) return;
  const source = renderer.domElement;
  if (source.width !== canvas.width || source.height !== canvas.height) {
    renderer.setSize(canvas.width, canvas.height, false);
  }
  renderer.render(scene, camera);
  canvas.getContext("2d")?.drawImage(source, 0, 0);
}
