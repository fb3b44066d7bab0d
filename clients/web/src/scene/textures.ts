/** Textures, painted when the page loads so that it needs no image files. */

import * as THREE from "three";
import { FONT } from "../font.ts";

type Brush = CanvasRenderingContext2D;

export const RED = "#c81a20";
export const BLUE = "#1a4dd0";

/** The ring's floor. `inside` is the share of its width that lies within the ropes. */
export function canvasTexture(inside: number): THREE.Texture {
  const size = 2048;
  const edge = inside * size / 2;
  return paint(size, size, (brush) => {
    brush.fillStyle = "#26335a";
    brush.fillRect(-size / 2, -size / 2, size, size);
    brush.fillStyle = "#8090ae";
    brush.fillRect(-edge, -edge, 2 * edge, 2 * edge);

    for (const [colour, sign] of [[RED, -1], [BLUE, 1]] as const) {
      const [x, y] = [sign * edge, -sign * edge];
      brush.fillStyle = colour;
      brush.beginPath();
      brush.moveTo(x, y);
      brush.arc(x, y, 0.24 * edge, sign * Math.PI / 2, (sign + 1) * Math.PI / 2);
      brush.fill();
    }

    brush.strokeStyle = brush.fillStyle = "#2b3a5e";
    for (const [radius, width] of [[0.52, 16], [0.485, 4]] as const) {
      brush.lineWidth = width;
      brush.beginPath();
      brush.arc(0, 0, radius * edge, 0, 2 * Math.PI);
      brush.stroke();
    }
    write(brush, "LEITAI", 0.27 * edge, 0);
    for (let side = 0; side < 4; side++) {
      brush.rotate(Math.PI / 2);
      brush.fillStyle = "#aab4c8";
      write(brush, "LEITAI", 0.5 * (size / 2 - edge), (size / 2 + edge) / 2);
    }

    // Scuffs, without which the canvas looks like plastic.
    for (let count = 0; count < 9000; count++) {
      const random = () => THREE.MathUtils.seededRandom();
      brush.fillStyle = count % 2 ? "rgb(255 255 255 / 0.02)" : "rgb(0 0 20 / 0.02)";
      const [x, y] = [(random() - 0.5) * size, (random() - 0.5) * size];
      brush.fillRect(x, y, 3 + 50 * random() ** 3, 3 + 50 * random() ** 3);
    }
  });
}

/** A dark strip with the name on it, for the apron and the boards in front of the stands. */
export function bannerTexture(): THREE.Texture {
  return paint(1024, 160, (brush) => {
    const wash = brush.createLinearGradient(-512, 0, 512, 0);
    [RED, "#10142a", "#10142a", BLUE].forEach((colour, at) => wash.addColorStop(at / 3, colour));
    brush.fillStyle = wash;
    brush.fillRect(-512, -80, 1024, 160);
    brush.fillStyle = "#f2f2ee";
    write(brush, "LEITAI", 104, 0);
  });
}

/** A head and shoulders, lit from above. So few pixels leave it out of focus, as it should be. */
export function spectatorTexture(): THREE.Texture {
  return paint(16, 24, (brush) => {
    for (
      const [top, width, height, radius] of [[-2.6, 11.5, 15, 3.6], [-10, 5.6, 7.2, 3]] as const
    ) {
      const light = brush.createLinearGradient(-1, top, 1, top + 0.9 * height);
      light.addColorStop(0, "#fff");
      light.addColorStop(1, "#555");
      brush.fillStyle = light;
      brush.beginPath();
      brush.roundRect(-width / 2, top, width, height, radius);
      brush.fill();
    }
  });
}

/** A soft white spot. */
export function glowTexture(): THREE.Texture {
  const stops = Array.from({ length: 11 }, (_, stop) => stop / 10);
  return radial(0, 64, stops.map((stop) => [stop, Math.min(1, 1.6 * (1 - stop) ** 3)]));
}

/** A soft spot of light at each place. */
export function glows(places: THREE.Vector3[], look: THREE.PointsMaterialParameters): THREE.Points {
  const additive = { blending: THREE.AdditiveBlending, transparent: true, depthWrite: false };
  const material = new THREE.PointsMaterial({ map: glowTexture(), ...additive, ...look });
  return new THREE.Points(new THREE.BufferGeometry().setFromPoints(places), material);
}

/** Rays of uneven length from a centre. */
export function burstTexture(): THREE.Texture {
  const rays = 14;
  return paint(256, 256, (brush) => {
    brush.fillStyle = "#fff";
    for (let ray = 0; ray < rays; ray++) {
      const reach = 70 + 56 * ((ray * 0.618) % 1);
      brush.rotate(2 * Math.PI / rays);
      brush.beginPath();
      brush.moveTo(0.3 * reach, 0);
      brush.lineTo(0.5 * reach, 2.6);
      brush.lineTo(reach, 0);
      brush.lineTo(0.5 * reach, -2.6);
      brush.fill();
    }
  });
}

/** A thin circle that fades inwards. */
export function rippleTexture(): THREE.Texture {
  return radial(44, 63, [[0, 0], [0.85, 1], [1, 0]]);
}

/** White, with an opacity that changes between two radii. */
function radial(inner: number, outer: number, stops: [at: number, alpha: number][]): THREE.Texture {
  return paint(128, 128, (brush) => {
    const gradient = brush.createRadialGradient(0, 0, inner, 0, 0, outer);
    for (const [at, alpha] of stops) gradient.addColorStop(at, `rgb(255 255 255 / ${alpha})`);
    brush.fillStyle = gradient;
    brush.fillRect(-64, -64, 128, 128);
  });
}

/** `draw` gets a brush whose origin is the centre of the picture. */
function paint(width: number, height: number, draw: (brush: Brush) => void): THREE.Texture {
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  const brush = canvas.getContext("2d", { willReadFrequently: true })!;
  brush.translate(width / 2, height / 2);
  draw(brush);
  const texture = new THREE.CanvasTexture(canvas);
  texture.colorSpace = THREE.SRGBColorSpace;
  if (width >= 1024) texture.anisotropy = 4;
  return texture;
}

function write(brush: Brush, text: string, height: number, y: number): void {
  const spacing = 0.14 * height;
  brush.font = `700 ${height}px "${FONT}", sans-serif`;
  brush.letterSpacing = `${spacing}px`;
  brush.textAlign = "center";
  brush.fillText(text, spacing / 2, y + 0.35 * height);
}
