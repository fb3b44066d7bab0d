import * as THREE from "three";
import { glows } from "../textures.ts";

/** Spots above the ring, those that cast shadows first, in units of the distance to the ropes. */
const SPOTS = [
  { from: [-0.75, -1.1, 2.6], color: "#fff1e0", intensity: 2.5 },
  { from: [0.6, 1.25, 2.4], color: "#e4ecff", intensity: 2.1 },
  { from: [2, -1.4, 0.85], color: "#ffe6d0", intensity: 0.9 },
  { from: [-2, 1.4, 0.85], color: "#c9d8ff", intensity: 1.3 },
] as const;

/** Each shadow draws the fighters once more, so software rendering has one. */
export function buildLights(half: number, software: boolean): THREE.Group {
  const scale = Math.max(half, 2.4);
  const lights = new THREE.Group().add(lamps(scale));
  // The bright canvas lights the fighters from below more than the dark stands do from above.
  lights.add(new THREE.HemisphereLight("#7f8cb0", "#b4b4c4", 1.1));
  for (const [index, { from, color, intensity }] of SPOTS.entries()) {
    // No falloff with distance: the cone alone shapes the pool of light, at any size of ring.
    const spot = new THREE.SpotLight(color, intensity, 0, 0, 0.75, 0);
    spot.position.fromArray(from).multiplyScalar(scale);
    const distance = spot.position.length();
    spot.angle = Math.atan(1.95 * scale / distance);
    spot.castShadow = index < (software ? 1 : 2);
    spot.shadow.mapSize.setScalar(1024);
    spot.shadow.camera.near = 0.4 * distance;
    spot.shadow.camera.far = 2 * distance;
    spot.shadow.radius = 2;
    spot.shadow.normalBias = 0.02;
    lights.add(spot, spot.target);
  }
  return lights;
}

/** The glare of the lamps, for a camera that looks up. */
function lamps(scale: number): THREE.Points {
  const places = [-0.75, -0.25, 0.25, 0.75].flatMap((along) =>
    [[along, 1], [along, -1], [1, along], [-1, along]].map(([x, y]) =>
      new THREE.Vector3(x, y, 1.5).multiplyScalar(1.35 * scale)
    )
  );
  return glows(places, { color: "#fff4e4", size: scale, toneMapped: false, fog: false });
}
