import * as THREE from "three";
import type { Entrant, Link, Shape } from "../../bout/records.ts";

/** MJCF gives the colour. How rough a surface is goes by its material's name. */
const ROUGHNESS = new Map([["skin", 0.46], ["kit", 0.55], ["boot", 0.38], ["hair", 0.8]]);
const PLAIN_ROUGHNESS = 0.65;
const LEATHER = { roughness: 0.35, clearcoat: 1, clearcoatRoughness: 0.2 };

/** A body with no kit of its own wears its seat's colour on its chest and its strikers. */
export function kitColours(stage: Link[], seats: Entrant[]): (shape: Shape) => Shape {
  const materials = new Set(stage.flatMap(({ shapes }) => shapes.map((shape) => shape.material)));
  const dyes = new Map<string, Shape["rgba"]>();
  seats.forEach(({ strikers, chest, colour }, seat) => {
    if (materials.has(`${seat}/kit`)) return;
    const { r, g, b } = new THREE.Color(colour).convertLinearToSRGB();
    for (const part of [chest, ...strikers]) dyes.set(`${seat}/${part}`, [r, g, b, 1]);
  });
  return (shape) => ({ ...shape, rgba: dyes.get(shape.name) ?? shape.rgba });
}

export function surface({ rgba, material }: Shape, glove: boolean): THREE.MeshStandardMaterial {
  const [red, green, blue, opacity] = rgba;
  const color = new THREE.Color().setRGB(red, green, blue, THREE.SRGBColorSpace);
  const paint = { color, opacity, transparent: opacity < 1 };
  if (glove) return new THREE.MeshPhysicalMaterial({ ...paint, ...LEATHER });
  const roughness = ROUGHNESS.get(material.replace(/^\d+\//, "")) ?? PLAIN_ROUGHNESS;
  return new THREE.MeshStandardMaterial({ ...paint, roughness });
}
