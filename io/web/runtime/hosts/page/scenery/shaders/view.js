// Blender's view transform, as scene/publishing/baking/view_transform.py tabulates it.

export const VIEW = /* glsl */ `
uniform highp sampler3D viewTable;
uniform float exposure;
uniform bool isOnScreen;

vec3 displayed(vec3 light) {
  if (!isOnScreen) return clamp(light, 0.0, 6e4);
  vec3 place = clamp((log2(max(light * exposure, 1e-9)) + 12.0) * 2.0, 0.0, 32.0);
  return textureLod(viewTable, (place + 0.5) / 33.0, 0.0).rgb;
}

// The light in a pixel of scene/publishing/scratch/images.py's Radiance.
vec3 decoded(vec3 stored, vec2 range) { return range.x * (exp2(stored * range.y) - 1.0); }
`;
