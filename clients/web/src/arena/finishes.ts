import * as THREE from "three";
import type { Shape } from "../protocol.ts";

/** MJCF gives the colour. How a surface takes the light goes by its material's name. */
const FINISHES = new Map<string, THREE.MeshPhysicalMaterialParameters>([
  ["skin", { roughness: 0.5, clearcoat: 0.12, clearcoatRoughness: 0.3 }],
  ["kit", { roughness: 0.55, metalness: 0.2 }],
  ["boot", { roughness: 0.38 }],
  ["hair", { roughness: 0.85, specularIntensity: 0.3 }],
]);
const LEATHER = { roughness: 0.35, clearcoat: 1, clearcoatRoughness: 0.12 };
const PLAIN = { roughness: 0.65 };

export function finish({ rgba, material }: Shape, glove: boolean): THREE.Material {
  const [red, green, blue, opacity] = rgba;
  return new THREE.MeshPhysicalMaterial({
    color: new THREE.Color().setRGB(red, green, blue, THREE.SRGBColorSpace),
    opacity,
    transparent: opacity < 1,
    ...(glove ? LEATHER : FINISHES.get(material.replace(/^\d+\//, "")) ?? PLAIN),
  });
}
