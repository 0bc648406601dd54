// Reads ../flat_mirror.js's picture. Its alpha is how high each thing is above the plane, from 0 to 1.

export const FLAT_MIRROR = /* glsl */ `
uniform sampler2D mirrorMap;
uniform vec4 mirrorPlane;
uniform mat4 mirrorView;
uniform int mirrorState;
const int DRAWING = 1, READY = 2;

float mirrorAlpha(vec3 point) {
  float height = max(dot(mirrorPlane, vec4(point, 1.0)), 0.0);
  return height / (height + regions[1].w);
}

bool isOnMirror(vec3 point, vec3 normal) {
  bool isLevel = abs(dot(mirrorPlane, vec4(point, 1.0))) < regions[1].w / 400.0;
  return HAS_MIRROR && mirrorState == READY && isLevel && dot(normal, mirrorPlane.xyz) > 0.99;
}

// How far a ray goes until it is as high as an alpha says.
float mirrorReach(vec3 way, float alpha) {
  return regions[1].w * alpha / max(1.0 - alpha, 0.01) / max(dot(way, mirrorPlane.xyz), 0.02);
}

vec2 mirrorSpot(vec3 point) {
  vec4 spot = mirrorView * vec4(point, 1.0);
  return spot.xy / max(spot.w, 1e-6) * 0.5 + 0.5;
}

vec3 raised(vec3 point, float lowest) {
  return point + mirrorPlane.xyz * max(lowest - dot(mirrorPlane, vec4(point, 1.0)), 0.0);
}

// Where a ray first passes behind something, within its reach.
vec3 mirrorHit(vec3 point, vec3 way, float reach, float lowest) {
  for (int halvings = 2; halvings >= 0; halvings--) {
    float far = reach / exp2(float(halvings));
    float found = mirrorReach(way, textureLod(mirrorMap, mirrorSpot(raised(point + way * far, lowest)), 0.0).a);
    if (found < far) return point + way * found;
  }
  return point + way * reach;
}

// For a ray that leaves the picture, the light from elsewhere is taken.
vec3 inFlatMirror(vec3 point, vec3 normal, vec3 toEye, float roughness, vec3 elsewhere) {
  mat3 axes = axesAround(normal);
  vec2 size = vec2(textureSize(mirrorMap, 0));
  // Beyond a floor's edge the picture shows what is outside the room, so this keeps clear of it.
  // Only what is looked up is raised: a ray that set out higher would reach a window too soon.
  float lowest = (0.7 + 12.0 * roughness) * length(vViewPosition) / size.x;
  vec2 centre = mirrorSpot(raised(point, lowest));
  float alpha = min(textureLod(mirrorMap, centre, 2.0).a, 2.0 * textureLod(mirrorMap, centre, 0.0).a);
  vec3 middle = reflect(-toEye, normal);
  float reach = max(mirrorReach(middle, alpha) - lowest / max(dot(middle, mirrorPlane.xyz), 0.02), 0.0);
  vec4 total = vec4(0.0);
  for (int index = 0; index < 12; index++) {
    vec2 disc = spiral(index, 12.0, 0.0); // which becomes GGX's spread of slopes
    vec2 slope = pow2(roughness) * disc / sqrt(1.0 - dot(disc, disc));
    vec3 facet = normalize(axes * vec3(slope, 1.0)), way = reflect(-toEye, facet);
    float weight = max(dot(facet, toEye), 0.0) * smoothstep(0.0, 0.1, dot(way, normal) + 0.01) + 1e-6;
    vec3 met = mirrorHit(point, way, reach, lowest);
    vec2 spot = mirrorSpot(raised(met, lowest));
    vec2 foot = mirrorSpot(met - mirrorPlane.xyz * dot(mirrorPlane, vec4(met, 1.0)));
    float blur = min(0.4 * length((spot - centre) * size), 0.5 * length((spot - foot) * size));
    float level = log2(max(min(blur, pow2(roughness) * size.x), 1.0));
    float outside = smoothstep(0.45, 0.55, max(abs(spot.x - 0.5), abs(spot.y - 0.5)));
    total += weight * vec4(mix(textureLod(mirrorMap, spot, level).rgb, elsewhere, outside), 1.0);
  }
  return total.rgb / total.a;
}
`;
