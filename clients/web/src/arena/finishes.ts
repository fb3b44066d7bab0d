import * as THREE from "three";
import type { Shape } from "../records.ts";

/** MJCF gives the colour. How rough a surface is goes by its material's name. */
const ROUGHNESS = new Map([["skin", 0.46], ["kit", 0.55], ["boot", 0.38], ["hair", 0.8]]);
const PLAIN_ROUGHNESS = 0.65;
const LEATHER = { roughness: 0.35, clearcoat: 1, clearcoatRoughness: 0.2 };

export function finish({ rgba, material }: Shape, glove: boolean): THREE.MeshStandardMaterial {
  const [red, green, blue, opacity] = rgba;
  const color = new THREE.Color().setRGB(red, green, blue, THREE.SRGBColorSpace);
  const paint = { color, opacity, transparent: opacity < 1 };
  if (glove) return new THREE.MeshPhysicalMaterial({ ...paint, ...LEATHER });
  const roughness = ROUGHNESS.get(material.replace(/^\d+\//, "")) ?? PLAIN_ROUGHNESS;
  return new THREE.MeshStandardMaterial({ ...paint, roughness });
}
