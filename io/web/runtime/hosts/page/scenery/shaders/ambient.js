// The light that comes from no lamp: the sky's, the bounced, the baked and the reflected.

export const SKY_PATCHES = 40; // as in scene/publishing/baking/sky.py

export const MOST_CIRCUITS = 3; // as in scene/publishing/baking/circuits.py

export const AMBIENT = /* glsl */ `
uniform vec3 skyDirections[${SKY_PATCHES}], skyLight[${SKY_PATCHES}];
uniform vec4 skyTile; // its first in the atlas, and how many sets there are; none for a plain sky
uniform bool isBouncing; // then the picture is only averaged, so hard shadows do, and they leak no light
uniform samplerCube bounced, reflections;
struct RoomBox { vec3 place; mat3 axes; vec3 low; vec3 high; };
uniform RoomBox room; // where the reflections were seen from
uniform bool reflectsGlow; // or else the lamps that stand for glowing meshes give their highlights
uniform float reflectionSize; // 0 while there are none
uniform highp sampler2D baked;
uniform vec4 bakedRange; // how to decode it, its share, and the grid's first row
uniform vec2 bakedSize;
uniform int circuitCount; // each has a layer in the baked image, to the right of the first
uniform vec3 circuitShares[${MOST_CIRCUITS}];
uniform vec3 gridLow, gridHigh, gridCounts;
centroid varying vec3 vBaked; // or a pixel at a face's edge would read beyond its chart

// What a matte surface takes in, from a cube map whose last level has one pixel a side.
vec4 around(samplerCube cube, vec3 normal) {
  mat3 axes = axesAround(normal);
  return 0.56 * textureLod(cube, normal, 16.0) + 0.11 * (
    textureLod(cube, axes[0], 16.0) + textureLod(cube, -axes[0], 16.0) +
    textureLod(cube, axes[1], 16.0) + textureLod(cube, -axes[1], 16.0));
}

vec3 bakedAt(vec2 pixel) {
  vec2 spot = pixel / vec2(textureSize(baked, 0));
  vec3 light = decoded(textureLod(baked, spot, 0.0).rgb, bakedRange.xy);
  for (int circuit = 0; circuit < circuitCount; circuit++) {
    spot.x += 1.0 / float(circuitCount + 1);
    light += circuitShares[circuit] * decoded(textureLod(baked, spot, 0.0).rgb, bakedRange.xy);
  }
  return light;
}

// The grid's z is up.
vec3 gridLight(vec3 point, vec3 normal) {
  vec3 facing = vec3(normal.x, -normal.z, normal.y), light = vec3(0.0);
  vec3 cell = (vec3(point.x, -point.z, point.y) - gridLow) / (gridHigh - gridLow) * gridCounts;
  cell = clamp(cell + 0.3 * facing, vec3(0.5), gridCounts - 0.5);
  float slice = floor(cell.z - 0.5), next = min(slice + 1.0, gridCounts.z - 1.0);
  for (int axis = 0; axis < 3; axis++) {
    float row = bakedRange.w + cell.y + gridCounts.y * float(axis + 3 * int(facing[axis] < 0.0));
    vec3 below = bakedAt(vec2(cell.x + slice * gridCounts.x, row));
    vec3 above = bakedAt(vec2(cell.x + next * gridCounts.x, row));
    light += pow2(facing[axis]) * mix(below, above, cell.z - 0.5 - slice);
  }
  return light;
}

// From the lightmap, if the surface has one. It knows nothing of bumps, so the grid adds those.
vec3 bakedLight(vec3 point, vec3 level, vec3 bumped, bool isFront) {
  if (vBaked.z < 0.5) return gridLight(point, bumped);
  vec3 light = bakedAt((vBaked.xy + vec2(0.0, float(!isFront && vBaked.z > 1.5))) * bakedSize);
  #ifdef USE_NORMALMAP
    light *= clamp((gridLight(point, bumped) + 1e-6) / (gridLight(point, level) + 1e-6), 0.5, 1.5);
  #endif
  return light;
}

// How far in front of a spot the nearest thing is, in a tile of the sky's.
float skyGap(vec3 tile, vec3 spot) {
  return spot.z - unpackRGBAToDepth(textureLod(shadowDepth, inAtlas(tile, spot.xy), 0.0));
}

// As for a lamp, but with few samples: the patches' errors even out.
float skySeen(int index, int set, vec3 point, vec3 normal, vec2 aside) {
  vec4 region = regions[1 + set];
  float number = float(index + set * ${SKY_PATCHES}), across = floor(shadowSize.x / skyTile.z);
  float row = floor((number + 0.5) / across), texel = 2.0 / skyTile.z;
  vec3 tile = vec3(skyTile.xy + vec2(number - row * across, row) * skyTile.z, skyTile.z);
  mat3 axes = axesAround(skyDirections[index]);
  vec3 spot = distantSpot(axes, region, point + normal * 1.5 * texel * region.w), tilt = normal * axes;
  float deep = region.w / (2.0 * regions[2].w), steep = deep / max(tilt.z, 0.15);
  mat2x3 steps = mat2x3(1.0, 0.0, tilt.x * steep, 0.0, 1.0, tilt.y * steep);
  float own = skyGap(tile, spot), beside = skyGap(tile, spot + steps * aside * texel * float(2 + index % 5));
  float gap = own > 0.0 ? own : beside, seen = 0.0;
  if (gap <= 0.0 || isBouncing) return float(own <= 0.0);
  for (int tap = 0; tap < 3; tap++) {
    aside = GOLDEN_TURN * aside;
    float width = gap / deep * ${(2 / Math.sqrt(SKY_PATCHES)).toFixed(2)} * sqrt((float(tap) + 0.5) / 3.0);
    float found = skyGap(tile, spot + steps * aside * width);
    // A sample that has left the surface may have passed through a wall, and so tells nothing.
    seen += float((found < -3.0 * texel * steep ? own : found) <= 0.0);
  }
  return seen / 3.0;
}

// The share of the probe's surroundings that is not sky.
float enclosure() {
  float sum = 0.0;
  for (int face = 0; face < 6; face++) sum += textureLod(bounced, mat3(face < 3 ? 1.0 : -1.0)[face % 3], 16.0).a;
  return sum / 6.0;
}

// The sky where it is seen, and bounced light where it is not: for a matte and a rough surface.
void gatherSky(vec3 point, vec3 level, vec3 normal, vec3 lobe, float alpha, float turn, out vec3 matte, out vec3 rough) {
  float outward = distance(point, regions[1].xyz) / regions[1].w;
  int set = int(skyTile.w > 1.0 && outward > 0.85 + 0.15 * turn / PI2);
  vec4 near = around(bounced, normal), mean = near + textureLod(bounced, -normal, 16.0);
  vec3 bounce = (near.rgb + 0.1 * mean.rgb / max(mean.a, 0.05)) / (near.a + 0.2) * (1.0 + 0.1 * near.a);
  vec4 wide = vec4(0.0), narrow = vec4(0.0), open = vec4(0.0);
  vec2 aside = vec2(cos(turn), sin(turn));
  for (int pair = 0; pair < ${SKY_PATCHES / 2}; pair++) { // of opposite patches, of which a surface faces one
    int index = 2 * pair + int(dot(normal, skyDirections[2 * pair + 1] - skyDirections[2 * pair]) > 0.0);
    float cosine = max(dot(normal, skyDirections[index]), 0.0);
    aside = GOLDEN_TURN * aside;
    float seen = skySeen(index, set, point, level, aside);
    open += vec4(skyLight[index], seen) * cosine;
    vec4 light = vec4(mix(bounce, skyLight[index], seen), 1.0);
    wide += light * cosine;
    narrow += light * cosine / pow2(1.0 + alpha * alpha + (alpha * alpha - 1.0) * dot(lobe, skyDirections[index]));
  }
  // The patches are too coarse for a window. Indoors, the sky counts as far as the probe sees it.
  open /= wide.a;
  float indoors = smoothstep(0.75, 0.9, enclosure()) * smoothstep(0.4, 0.15, open.a) * float(!isBouncing);
  vec3 inside = near.rgb + 1.5 * (1.0 - near.a) * open.rgb;
  matte = mix(wide.rgb / wide.a, inside, indoors);
  rough = mix(narrow.rgb / narrow.a, inside, indoors);
}

// The direction in which the room's picture has what a ray from a point meets.
vec3 inRoom(vec3 point, vec3 lobe) {
  vec3 from = (point - room.place) * room.axes, way = lobe * room.axes;
  vec3 exits = (mix(room.low, room.high, step(0.0, way)) - from) / (way + 1e-9);
  vec3 outside = max(from / room.low, from / room.high);
  vec3 met = normalize(from + way * max(min(exits.x, min(exits.y, exits.z)), 0.0));
  return normalize(room.axes * mix(met, way, smoothstep(1.05, 1.5, max(outside.x, outside.z))));
}

vec3 reflected(vec3 lobe, float roughness) {
  float width = 1.5 * roughness * roughness, level = log2(max(width * reflectionSize, 1.0));
  mat3 axes = axesAround(lobe);
  vec3 light = textureLod(reflections, lobe, level - 0.7).rgb;
  for (int index = 0; index < 3; index++) {
    vec2 aside = width * vec2(cos(float(index) * 2.094), sin(float(index) * 2.094));
    light += textureLod(reflections, axes * vec3(aside, 1.0), level).rgb;
  }
  return light / 4.0;
}
`;
