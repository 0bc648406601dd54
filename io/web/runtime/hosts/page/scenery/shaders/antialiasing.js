// The steps of ../antialiasing.js, each of which covers the whole picture.

import { VIEW } from "./view.js";

export const COVER = "void main() { gl_Position = vec4(position.xy, 0.0, 1.0); }";

export const FILTER = /* glsl */ `
uniform highp sampler2D drawn;
uniform vec3 across, up; // the weights of a pixel and its neighbours

vec4 at(int x, int y) {
  ivec2 pixel = clamp(ivec2(gl_FragCoord.xy) + ivec2(x, y), ivec2(0), textureSize(drawn, 0) - 1);
  return texelFetch(drawn, pixel, 0);
}

vec4 row(int y) { return across.x * at(-1, y) + across.y * at(0, y) + across.z * at(1, y); }

void main() { gl_FragColor = up.x * row(-1) + up.y * row(0) + up.z * row(1); }`;

export const PRESENT = /* glsl */ `
${VIEW}
uniform highp sampler2D mean; // what its alpha has above 1 is the share of the highlight
uniform vec3 accent;

void main() {
  vec4 light = texelFetch(mean, ivec2(gl_FragCoord.xy), 0);
  gl_FragColor = vec4(mix(displayed(light.rgb), accent, max(light.a - 1.0, 0.0)), 1.0);
}`;

/** For materials. The shifted passes blur a texture between them, so each reads it finer. */
export const FINER_TEXTURES = /* glsl */ `
uniform float pass;
#undef texture2D
#define texture2D(map, uv) texture(map, uv, -min(pass, 1.0))
`;
